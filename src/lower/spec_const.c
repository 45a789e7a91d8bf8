#include "lower/spec_const.h"

#include "ir/edit.h"
#include "ir/evaluate.h"
#include "ir/features.h"
#include "ir/notes.h"
#include "ir/types.h"
#include "matrix/number.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* It keeps its id, and so its name and a BuiltIn decoration. */
static void become(ir_module *m, ir_inst *inst, ir_id constant)
{
    const ir_inst *def = ir_def(m, constant);
    ir_rewrite(m, inst, (SpvOp)def->op, inst->type, def->ops, def->count);
    m->rewrites++;
}

static ir_id make_scalar(ir_module *m, ir_id type, uint64_t bits)
{
    return ir_op_of(m, type) == SpvOpTypeBool ? ir_const_bool(m, bits & 1) : ir_const_bits(m, type, bits);
}

/* ---- Values from text. Each returns NULL, or what it expected. */

static const char *parse_bool(const char *text, uint64_t *bits)
{
    *bits = strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
    return *bits || strcmp(text, "false") == 0 || strcmp(text, "0") == 0 ? NULL : "true or false";
}

/* Hexadecimal may spell the bits of a negative number. A kernel's integers have no sign, so they take
 * either. */
static const char *parse_integer(ir_module *m, const ir_inst *type, const char *text, uint64_t *bits)
{
    uint64_t all_ones = ir_all_ones(type->ops[0]), half = all_ones / 2 + 1;
    bool is_negative = *text == '-', is_signed = type->ops[1], has_negatives = is_signed || ir_is_kernel(m);
    const char *digits = text + (is_negative || *text == '+');
    bool is_hex = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x';
    char *end = NULL;
    errno = 0;
    uint64_t size = strtoull(digits, &end, is_hex ? 16 : 10), most = is_signed ? half - 1 : all_ones;
    *bits = is_negative ? 0 - size : size;
    uint64_t limit = is_negative ? (has_negatives ? half : 0) : is_hex ? all_ones : most;
    if (isdigit((unsigned char)*digits) && !*end && !errno && size <= limit)
        return NULL;
    return arena_printf(&m->arena, "an integer from %s%llu to %llu", has_negatives ? "-" : "",
                        has_negatives ? (unsigned long long)half : 0, (unsigned long long)most);
}

static const number_format *narrow_format(const ir_inst *type)
{
    static const number_format bfloat16 = {.size = 2, .fraction_bits = 7, .bias = 127, .largest = 0x7f7f};
    if (type->count == 1)
        return number_format_of(type->ops[0] == 16 ? SpvComponentTypeFloat16NV : SpvComponentTypeFloat32NV);
    /* By name, since older headers lack these enumerants. */
    const char *encoding = grammar_value_name("FPEncoding", type->ops[1]);
    if (strcmp(encoding, "BFloat16KHR") == 0)
        return &bfloat16;
    if (strcmp(encoding, "Float8E4M3EXT") == 0)
        return number_format_of(SpvComponentTypeFloatE4M3NV);
    return strcmp(encoding, "Float8E5M2EXT") == 0 ? number_format_of(SpvComponentTypeFloatE5M2NV) : NULL;
}

/* Rounded to odd, so that rounding it again to fewer bits gives what rounding once would. */
static uint32_t to_odd_float(double value)
{
    float single = (float)value;
    uint32_t bits = 0;
    memcpy(&bits, &single, sizeof bits);
    if (!isfinite(single) || single == value || bits & 1)
        return bits;
    return fabs((double)single) < fabs(value) ? bits + 1 : bits - 1;
}

static const char *parse_float(const ir_inst *type, const char *text, uint64_t *bits)
{
    const char *out_of_range = "a number that its floating-point type can hold";
    char *end = NULL;
    errno = 0;
    double value = strtod(text, &end);
    if (end == text || *end || isspace((unsigned char)*text))
        return "a number, such as 0.5 or 1e-3";
    if (errno && isinf(value))
        return out_of_range;
    memcpy(bits, &value, sizeof *bits);
    const number_format *format = narrow_format(type);
    if (type->ops[0] == 64 || !format)
        return type->ops[0] == 64 ? NULL : "no value: its floating-point encoding is not supported";
    float single = strtof(text, NULL);
    uint32_t word = 0;
    memcpy(&word, &single, sizeof word);
    if (format->size < 4)
        word = number_convert(number_format_of(SpvComponentTypeFloat32NV), format, to_odd_float(value));
    *bits = word;
    uint32_t magnitude = word & (UINT32_MAX >> (33 - 8 * format->size));
    return isfinite(value) && magnitude > format->largest ? out_of_range : NULL;
}

static bool is_length(const ir_module *m, ir_id id)
{
    IR_EACH_USE(use, m, id)
        if (use->user->op == SpvOpTypeArray || use->user->op == SpvOpTypeCooperativeVectorNV)
            return true;
    return false;
}

static void check_length(ir_module *m, const ir_inst *inst)
{
    uint64_t bits = 0;
    if (ir_op_of(m, inst->type) != SpvOpTypeInt || !ir_const_value(m, inst->id, &bits))
        return;
    bool is_negative = ir_def(m, inst->type)->ops[1] && bits >> (ir_width(m, inst->type) - 1);
    if ((!bits || is_negative) && is_length(m, inst->id)) {
        ir_error(m, DIAG_ILLEGAL, inst, "--spec-const makes the length of an array or vector less than 1");
        diag_hint(m->diag, "choose values that make this constant at least 1");
    }
}

static void freeze(ir_module *m, ir_inst *constant, const spec_const_setting *setting)
{
    const ir_inst *type = ir_def(m, constant->type);
    uint64_t bits = 0;
    const char *expected = type->op == SpvOpTypeBool  ? parse_bool(setting->value, &bits)
                           : type->op == SpvOpTypeInt ? parse_integer(m, type, setting->value, &bits)
                                                      : parse_float(type, setting->value, &bits);
    if (expected) {
        ir_error(m, DIAG_ILLEGAL, constant, "--spec-const %u=%s does not suit this constant",
                 setting->spec_id, setting->value);
        diag_hint(m->diag, "it takes %s", expected);
        return;
    }
    ir_undecorate(m, constant->id, SpvDecorationSpecId);
    become(m, constant, make_scalar(m, type->id, bits));
}

/* ---- Folding */

/* Composites of up to this many members are taken apart. */
enum { MAX_MEMBERS = 4096 };

static bool is_plain(const ir_module *m, ir_id id)
{
    SpvOp op = ir_op_of(m, id);
    return op == SpvOpConstant || op == SpvOpConstantTrue || op == SpvOpConstantFalse ||
           op == SpvOpConstantNull || op == SpvOpConstantComposite ||
           op == SpvOpConstantCompositeReplicateEXT || op == SpvOpUndef;
}

/* 0 where it is not known yet. */
static ir_id member_of(ir_module *m, ir_id composite, uint32_t index)
{
    const ir_inst *def = ir_def(m, composite);
    ir_id type = ir_member_type(m, def->type, index);
    switch (def->op) {
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
        return ir_word(def, index);
    case SpvOpConstantCompositeReplicateEXT:
    case SpvOpSpecConstantCompositeReplicateEXT:
        return def->ops[0];
    case SpvOpConstantNull:
        return type ? ir_const_null(m, type) : 0;
    case SpvOpUndef:
        return type ? ir_undef(m, type) : 0;
    default:
        return 0;
    }
}

static ir_id make_composite(ir_module *m, ir_id type, const ir_id *members, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (!is_plain(m, members[i]))
            return 0;
    return count ? ir_intern(m, SpvOpConstantComposite, type, members, count) : 0;
}

/* This recurses only as deep as types nest. */
static ir_id insert_member(ir_module *m, ir_id composite, ir_id value, const uint32_t *path, uint32_t length)
{
    ir_id type = ir_type_of(m, composite);
    uint32_t count = ir_member_count(m, type);
    if (!length || count > MAX_MEMBERS || path[0] >= count)
        return length ? 0 : value;
    ir_id *members = ARENA_ARRAY(&m->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = member_of(m, composite, i);
    members[path[0]] = insert_member(m, members[path[0]], value, path + 1, length - 1);
    return make_composite(m, type, members, count);
}

static ir_id shuffle(ir_module *m, const ir_inst *inst)
{
    uint32_t count = inst->count - 3U, split = ir_member_count(m, ir_type_of(m, inst->ops[1]));
    ir_id *members = ARENA_ARRAY(&m->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t index = inst->ops[3 + i];
        members[i] = index == UINT32_MAX ? ir_undef(m, ir_scalar_type(m, inst->type))
                     : index < split     ? member_of(m, inst->ops[1], index)
                                         : member_of(m, inst->ops[2], index - split);
    }
    return make_composite(m, inst->type, members, count);
}

static ir_id compute_component(ir_module *m, const ir_inst *inst, uint32_t component)
{
    uint64_t bits[3] = {0}, result = 0;
    for (uint32_t i = 1; i < inst->count; i++) {
        bool is_vector = ir_op_of(m, ir_type_of(m, inst->ops[i])) == SpvOpTypeVector;
        ir_id operand = is_vector ? member_of(m, inst->ops[i], component) : inst->ops[i];
        if (i > COUNT_OF(bits) || !ir_const_value(m, operand, &bits[i - 1]))
            return 0;
    }
    ir_id from = ir_scalar_type(m, ir_type_of(m, ir_word(inst, 1))), to = ir_scalar_type(m, inst->type);
    bool is_bool = ir_op_of(m, from) == SpvOpTypeBool;
    if ((!is_bool && !ir_width(m, from)) || (ir_op_of(m, to) != SpvOpTypeBool && !ir_width(m, to)))
        return 0;
    evaluation e = {inst->ops[0], is_bool ? 1 : ir_width(m, from), ir_width(m, to), bits[0], bits[1], bits[2],
                    true};
    return evaluate(&e, ir_op_of(m, from) == SpvOpTypeFloat, &result) ? make_scalar(m, to, result) : 0;
}

static ir_id compute(ir_module *m, const ir_inst *inst)
{
    if (ir_op_of(m, inst->type) != SpvOpTypeVector)
        return compute_component(m, inst, 0);
    uint32_t count = ir_member_count(m, inst->type);
    ir_id *members = ARENA_ARRAY(&m->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        members[i] = compute_component(m, inst, i);
    return make_composite(m, inst->type, members, count);
}

/* The constant that an OpSpecConstantOp comes to, or 0. ops[0] is the operation. */
static ir_id fold_operation(ir_module *m, const ir_inst *inst)
{
    uint64_t condition = 0;
    ir_id value = ir_word(inst, 1);
    switch (inst->ops[0]) {
    case SpvOpCompositeExtract:
        for (uint32_t i = 2; i < inst->count; i++)
            value = member_of(m, value, inst->ops[i]);
        return value;
    case SpvOpCompositeInsert:
        return insert_member(m, inst->ops[2], value, inst->ops + 3, inst->count - 3U);
    case SpvOpVectorShuffle:
        return shuffle(m, inst);
    case SpvOpSelect:
        return ir_const_value(m, value, &condition) ? inst->ops[condition ? 2 : 3] : compute(m, inst);
    default:
        return compute(m, inst);
    }
}

static void fold(ir_module *m, ir_inst *inst)
{
    if (inst->op == SpvOpSpecConstantOp) {
        ir_id value = fold_operation(m, inst);
        if (ir_type_of(m, value) == inst->type && is_plain(m, value) && ir_op_of(m, value) != SpvOpUndef)
            become(m, inst, value);
        return;
    }
    if (inst->op != SpvOpSpecConstantComposite && inst->op != SpvOpSpecConstantCompositeReplicateEXT)
        return;
    for (uint32_t i = 0; i < inst->count; i++)
        if (!is_plain(m, inst->ops[i]))
            return;
    SpvOp op =
        inst->op == SpvOpSpecConstantComposite ? SpvOpConstantComposite : SpvOpConstantCompositeReplicateEXT;
    ir_rewrite(m, inst, op, inst->type, inst->ops, inst->count);
    m->rewrites++;
}

static const spec_const_setting *setting_for(const ir_module *m, const ir_settings *settings,
                                             const ir_inst *inst)
{
    bool is_scalar = inst->op == SpvOpSpecConstant || inst->op == SpvOpSpecConstantTrue ||
                     inst->op == SpvOpSpecConstantFalse;
    const ir_inst *spec_id = is_scalar ? ir_find_decoration(m, inst->id, SpvDecorationSpecId) : NULL;
    for (uint32_t i = 0; spec_id && i < settings->spec_const_count; i++)
        if (settings->spec_consts[i].spec_id == spec_id->ops[2])
            return &settings->spec_consts[i];
    return NULL;
}

ir_outcome lower_spec_const(ir_module *m, const ir_settings *settings)
{
    uint64_t edits = m->edits;
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        const spec_const_setting *setting = setting_for(m, settings, inst);
        if (setting && !ir_failed(m)) {
            freeze(m, inst, setting);
            check_length(m, inst);
        }
    }
    if (m->edits == edits || ir_failed(m))
        return ir_outcome_since(m, edits);
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        uint64_t before = m->edits;
        fold(m, inst);
        if (m->edits != before && !ir_failed(m))
            check_length(m, inst);
    }
    return ir_outcome_since(m, edits);
}

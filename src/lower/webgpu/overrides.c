/* Leaves the specialization constants that WebGPU can override, and freezes the rest at their defaults.
 *
 *   Before:  %n = OpSpecConstant 4                After:  %n = OpSpecConstant 4
 *            %twice = OpSpecConstantOp IAdd %n %n         %twice = OpIAdd %n %n     (in each function)
 *
 * Guarantees: each specialization constant is a Boolean or 32-bit scalar with a SpecId of its own, and is
 * used only as an ordinary operand. The workgroup size is a LocalSize. The report lists what is frozen. */
#include "analysis/host_changes.h"
#include "lower/webgpu/constants_in_code.h"
#include "lower/webgpu/webgpu.h"
#include "transform/spec_values.h"

#include <inttypes.h>
#include <math.h>

/* `marks` has these. */
typedef enum {
    STAYS,
    SIZES_ARRAY,
    SIZES_WORKGROUP,
    MUST_BE_CONSTANT,
    HAS_OTHER_TYPE,
    HAS_LARGE_ID,
    SHARES_ID
} reason;

static const char *const reasons[] = {
    [SIZES_ARRAY] = "it is the length of an array",
    [SIZES_WORKGROUP] = "it is a workgroup size",
    [MUST_BE_CONSTANT] = "an instruction needs a constant there",
    [HAS_OTHER_TYPE] = "it is neither a Boolean nor a finite 32-bit number",
    [HAS_LARGE_ID] = "its id is above 65535",
    [SHARES_ID] = "a different constant has its id",
};

static bool needs_constant(const ir_module *m, const ir_use *use)
{
    const ir_inst *user = use->user;
    const grammar_entry *entry = grammar_opcode(user->op);
    uint32_t i = (uint32_t)ir_use_index(use);
    if (!ir_block_of(user))
        return !ir_is_constant(user) && !ir_is_variable(user) && !ir_is_debug(m, user);
    if (i < entry->operand_count) {
        const char *kind = grammar_kind_name(grammar_kind_at(grammar_operands(entry)[i].kind));
        if (strcmp(kind, "IdScope") == 0 || strcmp(kind, "IdMemorySemantics") == 0)
            return true;
    }
    uint32_t offsets = SpvImageOperandsConstOffsetMask | SpvImageOperandsConstOffsetsMask;
    bool is_integer =
        ir_op_of(m, ir_scalar_type(m, ir_without_arrays(m, ir_type_of(m, user->ops[i])))) == SpvOpTypeInt;
    return ir_op_has(user->op, IR_OP_TAKES_SAMPLER) && is_integer && i > IR_COORDINATE &&
           (i < entry->operand_count || ir_image_operands(user) & offsets);
}

static reason own_reason(const ir_module *m, const ir_inst *constant)
{
    if (built_in_of(m, constant->id) == SpvBuiltInWorkgroupSize)
        return SIZES_WORKGROUP;
    IR_EACH_USE(use, m, constant->id)
        if (needs_constant(m, use))
            return ir_is_type(use->user)                   ? SIZES_ARRAY
                   : use->user->op == SpvOpExecutionModeId ? SIZES_WORKGROUP
                                                           : MUST_BE_CONSTANT;
    if (constant->op == SpvOpSpecConstant &&
        (ir_width(m, constant->type) != 32 || is_non_finite(m, constant)))
        return HAS_OTHER_TYPE;
    const ir_inst *id = spec_id_of(m, constant);
    return id && ir_decoration_value(id) > UINT16_MAX ? HAS_LARGE_ID : STAYS;
}

/* Backward, so that a constant is met after all that are made from it. */
static void find_reasons(pass_context *c)
{
    for (const ir_inst *inst = c->m->sections[IR_GLOBALS].last; inst; inst = inst->prev) {
        if (!ir_op_has(inst->op, IR_OP_SPEC_CONSTANT) && !ir_is_replicate(inst))
            continue;
        if (!pass_mark(c, inst->id))
            pass_set_mark(c, inst->id, own_reason(c->m, inst));
        IR_EACH_ID_OPERAND(i, inst)
            if (pass_mark(c, inst->id))
                pass_set_mark(c, inst->ops[i], pass_mark(c, inst->id));
    }
}

/* Makes equal constants with one SpecId one constant. Returns the reason for each SpecId that must go. */
static map merge_by_id(pass_context *c)
{
    ir_module *m = c->m;
    map first = {0}, frozen = {0};
    IR_EACH_SAFE(inst, &m->sections[IR_GLOBALS]) {
        uint32_t id;
        if (!ir_is_spec_scalar(inst) || !ir_decoration_literal(m, inst->id, SpvDecorationSpecId, &id))
            continue;
        if (pass_mark(c, inst->id))
            map_put(&c->arena, &frozen, id, pass_mark(c, inst->id));
        const ir_inst *other = ir_def(m, map_get(&first, id));
        if (!other->id)
            map_put(&c->arena, &first, id, inst->id);
        else if (other->op == inst->op && other->type == inst->type && inst->count <= 1 &&
                 ir_word(other, 0) == ir_word(inst, 0))
            ir_replace(m, inst, other->id);
        else if (!map_get(&frozen, id))
            map_put(&c->arena, &frozen, id, SHARES_ID);
    }
    return frozen;
}

static double float_value(uint64_t bits, uint32_t width)
{
    int fraction_bits = width == 16   ? 10
                        : width == 32 ? 23
                                      : 52,
        exponent_bits = (int)width - 1 - fraction_bits;
    int largest = (1 << exponent_bits) - 1, exponent = (int)(bits >> fraction_bits) & largest;
    double fraction = ldexp((double)(bits & ir_all_ones((uint32_t)fraction_bits)), -fraction_bits);
    double size = exponent == largest ? (fraction != 0 ? NAN : INFINITY)
                  : exponent          ? ldexp(1 + fraction, exponent - largest / 2)
                                      : ldexp(fraction, 1 - largest / 2);
    return bits >> (width - 1) ? -size : size;
}

/* Of a constant that is already frozen. */
static const char *value_text(ir_module *m, const ir_inst *constant)
{
    const ir_inst *type = ir_def(m, constant->type);
    uint64_t bits = 0;
    ir_const_value(m, constant->id, &bits);
    uint32_t width = ir_width(m, type->id);
    if (type->op == SpvOpTypeBool)
        return bits ? "true" : "false";
    if (type->op == SpvOpTypeFloat && type->count == 1) {
        char *text = arena_printf(&m->arena, width == 64 ? "%.17g" : "%.9g", float_value(bits, width));
        char *comma = strchr(text, ',');
        if (comma)
            *comma = '.'; /* The host's locale has no say. */
        return text;
    }
    bool is_negative = type->op == SpvOpTypeInt && ir_signedness(type) && bits >> (width - 1);
    return arena_printf(&m->arena, "%s%" PRIu64, is_negative ? "-" : "",
                        is_negative ? (0 - bits) & ir_all_ones(width) : bits);
}

static void freeze(pass_context *c)
{
    ir_module *m = c->m;
    find_reasons(c);
    map frozen = merge_by_id(c), listed = {0};
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        uint32_t id = 0;
        if (!ir_is_spec_scalar(inst))
            continue;
        bool has_id = ir_decoration_literal(m, inst->id, SpvDecorationSpecId, &id);
        if (has_id && !map_get(&frozen, id))
            continue;
        spec_freeze_default(m, inst);
        ir_mark_maybe_dead(m, inst->id);
        if (!has_id || map_get(&listed, id))
            continue;
        map_put(&c->arena, &listed, id, 1);
        const char *name = ir_name(m, inst->id);
        name = name ? arena_copy_text(&m->arena, name) : NULL;
        VEC_PUSH(&m->arena, &host_changes_of(m)->frozen,
                 (frozen_constant){id, name, value_text(m, inst), reasons[map_get(&frozen, id)]});
    }
    spec_fold_all(m);
}

static void set_local_size(pass_context *c, ir_id function, const ir_id *ids)
{
    ir_module *m = c->m;
    uint32_t size[3];
    for (uint32_t i = 0; i < 3; i++)
        if (!ir_const_u32_value(m, ids[i], &size[i]))
            return;
    double invocations = (double)size[0] * size[1] * size[2];
    if (invocations == 0 || invocations > UINT32_MAX) {
        ir_error(m, DIAG_ILLEGAL, ir_def(m, function),
                 "the workgroup size is %u by %u by %u, and WebGPU cannot override it", size[0], size[1],
                 size[2]);
        diag_hint(m->diag, "give its constants values that a device takes, with --spec-const");
        return;
    }
    ir_inst_vec users = ir_users(m, &c->scratch, function);
    VEC_EACH(i, &users)
        if (users.items[i]->list == &m->sections[IR_EXECUTION_MODES] &&
            (ir_execution_mode(users.items[i]) == SpvExecutionModeLocalSize ||
             ir_execution_mode(users.items[i]) == SpvExecutionModeLocalSizeId))
            ir_remove(m, users.items[i]);
    ir_insert(m, &m->sections[IR_EXECUTION_MODES], NULL, SpvOpExecutionMode, 0, 0,
              WORDS(function, SpvExecutionModeLocalSize, size[0], size[1], size[2]));
}

/* The WorkgroupSize built-in overrides the execution mode, but naga reads only the mode. */
static void state_workgroup_size(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_SAFE(mode, &m->sections[IR_EXECUTION_MODES])
        if (ir_execution_mode(mode) == SpvExecutionModeLocalSizeId)
            set_local_size(c, ir_annotated(mode), mode->ops + IR_EXECUTION_MODE + 1);
    const ir_inst *size = ir_def(m, ir_workgroup_size(m));
    if (size->op != SpvOpConstantComposite || size->count != 3)
        return;
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS])
        if (ir_execution_model(entry_point) == SpvExecutionModelGLCompute)
            set_local_size(c, ir_entry_function(entry_point), size->ops);
    ir_undecorate(m, size->id, SpvDecorationBuiltIn);
    ir_mark_maybe_dead(m, size->id);
}

static bool is_computed(const ir_module *m, const ir_inst *constant)
{
    (void)m;
    return constant->op == SpvOpSpecConstantOp || constant->op == SpvOpSpecConstantComposite ||
           constant->op == SpvOpSpecConstantCompositeReplicateEXT;
}

static void keep_overrides(pass_context *c)
{
    ir_module *m = c->m;
    bool has_any = false;
    IR_EACH(global, &m->sections[IR_GLOBALS])
        has_any |= ir_op_has(global->op, IR_OP_SPEC_CONSTANT) || ir_is_replicate(global);
    if (has_any)
        freeze(c);
    state_workgroup_size(c);
    if (!has_any || ir_failed(m))
        return;
    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        ir_inst_vec users =
            ir_is_spec_scalar(global) ? ir_users(m, &c->scratch, global->id) : (ir_inst_vec){0};
        VEC_EACH(i, &users)
            if (users.items[i]->op == SpvOpVariable)
                store_initializer(c, users.items[i]);
    }
    move_constants_into_code(c, is_computed, NULL);
}

const pass pass_overrides = {
    {"overrides", NULL, "freezes the specialization constants that WebGPU cannot override"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = keep_overrides,
};

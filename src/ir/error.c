#include "ir/ir.h"

#include "ir/operands.h"

enum { MAX_SHOWN_WORDS = 24 };

const char *ir_id_text(ir_module *m, ir_id id)
{
    const char *name = ir_name(m, id);
    return name && *name ? arena_printf(&m->arena, "%%%.80s", name) : arena_printf(&m->arena, "%%%u", id);
}

static const char *enumerant_text(ir_module *m, const grammar_kind *kind, uint32_t value)
{
    const grammar_entry *entry = kind ? grammar_find_value(kind, value) : NULL;
    return entry ? grammar_name(entry) : arena_printf(&m->arena, "%u", value);
}

static const char *mask_text(ir_module *m, const grammar_kind *kind, uint32_t mask)
{
    const char *text = enumerant_text(m, kind, (uint32_t)lowest_set_bit(mask));
    for (mask &= mask - 1; mask; mask &= mask - 1)
        text =
            arena_printf(&m->arena, "%s|%s", text, enumerant_text(m, kind, (uint32_t)lowest_set_bit(mask)));
    return text;
}

static const char *operand_text(ir_module *m, const ir_inst *inst, uint32_t i, const grammar_kind *kind)
{
    uint32_t word = inst->ops[i];
    switch (kind->form) {
    case GRAMMAR_ID:
        return ir_id_text(m, word);
    case GRAMMAR_STRING:
        return arena_printf(&m->arena, "\"%.80s\"", ir_string(inst, i));
    case GRAMMAR_EXT_OPCODE:
        return enumerant_text(m, grammar_kind_at(ir_def(m, ir_ext_import(inst))->ext_set), word);
    case GRAMMAR_SPEC_OPCODE:
        return grammar_op_name(word) + 2;
    case GRAMMAR_BIT_ENUM:
        return mask_text(m, kind, word);
    default:
        return enumerant_text(m, kind, word);
    }
}

static const char *instruction_text(ir_module *m, const ir_inst *inst)
{
    arena *a = &m->arena;
    const char *text = grammar_op_name(inst->op);
    if (inst->id)
        text = arena_printf(a, "%s = %s", ir_id_text(m, inst->id), text);
    if (inst->type)
        text = arena_printf(a, "%s %s", text, ir_id_text(m, inst->type));
    uint16_t *kinds = ARENA_ARRAY(a, uint16_t, inst->count);
    (void)ir_classify_operands(m, inst->op, inst->ops, inst->count, kinds);
    for (uint32_t i = 0; i < inst->count; i++) {
        if (i >= MAX_SHOWN_WORDS)
            return arena_printf(a, "%s ...", text);
        const grammar_kind *kind = grammar_kind_at(kinds[i]);
        text = arena_printf(a, "%s %s", text, operand_text(m, inst, i, kind));
        if (kind->form == GRAMMAR_STRING)
            i += ir_string_words(inst, i) - 1;
    }
    return text;
}

static const char *string_at(ir_module *m, ir_id id)
{
    const ir_inst *def = ir_def(m, id);
    return def->op == SpvOpString ? arena_copy_text(m->diag->arena, ir_string(def, 0)) : NULL;
}

static void find_position(ir_module *m, const ir_inst *inst, diag_remark *remark)
{
    for (; inst; inst = inst->prev) {
        if (inst->op == SpvOpNoLine || ir_is_debug_op(m, inst, DEBUG_OP(NoLine)))
            return;
        if (inst->op == SpvOpLine) {
            remark->file = string_at(m, ir_line_file(inst));
            remark->line = ir_line_number(inst);
            return;
        }
        if (ir_is_debug_op(m, inst, DEBUG_OP(Line))) {
            if (ir_const_u32_value(m, ir_debug_line(inst), &remark->line))
                remark->file = string_at(m, ir_debug_source(ir_def(m, ir_debug_source(inst))));
            return;
        }
    }
}

/* The diagnostic may outlive the module, so its text is copied. */
static diag_remark describe(ir_module *m, const ir_inst *inst, const char *text)
{
    arena *a = m->diag->arena;
    diag_remark remark = {.text = text};
    if (!inst)
        return remark;
    remark.instruction = arena_copy_text(a, instruction_text(m, inst));
    const ir_function *function = ir_function_of(inst);
    if (function && function->def)
        remark.function = arena_copy_text(a, ir_id_text(m, function->def->id));
    if (!ir_is_removed(inst))
        find_position(m, inst, &remark);
    return remark;
}

bool ir_error(ir_module *m, diag_kind kind, const ir_inst *inst, const char *format, ...)
{
    if (ir_failed(m))
        return false;
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(m->diag->arena, format, args);
    va_end(args);
    diag_error(m->diag, kind, "%s", text);
    m->diag->error = describe(m, inst, m->diag->error.text);
    return false;
}

void ir_error_note(ir_module *m, const ir_inst *inst, const char *format, ...)
{
    if (m->diag->hint)
        return; /* The note is about a later error than the one on record. */
    va_list args;
    va_start(args, format);
    const char *text = arena_vprintf(m->diag->arena, format, args);
    va_end(args);
    diag_remark note = describe(m, inst, text);
    VEC_PUSH(m->diag->arena, &m->diag->notes, note);
}

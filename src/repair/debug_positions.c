/* Moves a debug position that lies outside its source text to the nearest one inside. Front ends count the
 * columns of a line after its macros are expanded, and the validator checks them against the text. */
#include "transform/pass.h"

typedef struct {
    pass_context *c;
    VEC(u32_vec) texts; /* The last column of each line. `marks` has a DebugSource's index + 1. */
} source_texts;

/* A line's last column is that of its line end. A carriage return is no character. */
static void add_text(pass_context *c, u32_vec *lines, ir_id string)
{
    const ir_inst *def = ir_def(c->m, string);
    for (const char *at = def->op == SpvOpString ? ir_string(def, 0) : ""; *at; at++) {
        if (*at == '\n' || (*at == '\r' && at[1] != '\n'))
            VEC_PUSH(&c->scratch, lines, 1);
        else if (*at != '\r')
            VEC_LAST(lines)++;
    }
}

static void read_texts(source_texts *s)
{
    ir_module *m = s->c->m;
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        if (ir_is_debug_op(m, inst, DEBUG_OP(Source)) && ir_ext_second_argument(inst)) {
            VEC_PUSH(&s->c->scratch, &s->texts, (u32_vec){0});
            VEC_PUSH(&s->c->scratch, &VEC_LAST(&s->texts), 1);
            pass_set_mark(s->c, inst->id, s->texts.count);
            add_text(s->c, &VEC_LAST(&s->texts), ir_ext_second_argument(inst));
        } else if (ir_is_debug_op(m, inst, DEBUG_OP(SourceContinued)) && s->texts.count) {
            add_text(s->c, &VEC_LAST(&s->texts), ir_debug_source(inst));
        }
    }
}

/* Returns what the operand then holds. The OpenCL set has literals where the shader set has constants. */
static uint32_t clamp(ir_module *m, ir_inst *inst, uint32_t i, uint32_t most)
{
    uint32_t value = inst->ops[i];
    if (ir_is_id(inst, i) && !ir_const_u32_value(m, inst->ops[i], &value))
        return 0;
    if (value <= most)
        return value;
    ir_set_operand(m, inst, i, ir_is_id(inst, i) ? ir_const_u32(m, most) : most);
    m->rewrites++;
    return most;
}

static void clamp_position(ir_module *m, ir_inst *inst, const u32_vec *lines, uint32_t line_operand,
                           uint32_t column_operand)
{
    /* Nothing follows the last line end. */
    uint32_t line = clamp(m, inst, line_operand, lines->count - (lines->count > 1 && VEC_LAST(lines) == 1));
    if (line)
        clamp(m, inst, column_operand, lines->items[line - 1]);
}

/* Each instruction that has a position names its DebugSource just before it. */
static void repair_position(const source_texts *s, ir_inst *inst)
{
    ir_module *m = s->c->m;
    if (ir_is_debug_op(m, inst, DEBUG_OP(CompilationUnit)) || ir_is_debug_op(m, inst, DEBUG_OP(MacroDef)) ||
        ir_is_debug_op(m, inst, DEBUG_OP(MacroUndef)) ||
        ir_is_debug_op(m, inst, DEBUG_OP(LexicalBlockDiscriminator)))
        return;
    IR_EACH_ID_OPERAND(i, inst) {
        uint32_t text = pass_mark(s->c, inst->ops[i]);
        if (!text || i + 2 >= inst->count)
            continue;
        const u32_vec *lines = &s->texts.items[text - 1];
        if (!ir_is_debug_op(m, inst, DEBUG_OP(Line))) {
            clamp_position(m, inst, lines, i + 1, i + 2);
        } else if (i + 4 < inst->count) {
            clamp_position(m, inst, lines, i + 1, i + 3);
            clamp_position(m, inst, lines, i + 2, i + 4);
        }
    }
}

static void repair_positions(pass_context *c)
{
    source_texts s = {.c = c};
    read_texts(&s);
    for (const ir_list *list = c->m->sections; list && s.texts.count; list = ir_next_list(c->m, list))
        IR_EACH(inst, list)
            if (ir_is_debug_info(c->m, inst))
                repair_position(&s, inst);
}

static bool applies(const pass_context *c)
{
    return c->has_debug_info;
}

const pass pass_debug_positions = {
    {"debug-positions", NULL, "moves debug lines and columns that lie past the source text into it"},
    .applies = applies,
    .run = repair_positions,
};

/* The alignment of offsets and strides.
 *
 * Real shaders use constants that are less aligned than Vulkan requires, and front ends pass them through
 * parameters and variables. So before a value is trusted, a bounded search looks for such constants among
 * its sources. Whatever it finds only makes accesses narrower, which is always safe. */
#include "lower/coopvec/state.h"

enum { SEARCH_STEPS = 2048 };

typedef struct {
    lowering *c;
    u32_vec pending;
    map seen;
    uint32_t steps;
} search;

static void visit(search *s, ir_id id)
{
    if (!id || map_get(&s->seen, id))
        return;
    map_put(&s->c->scratch, &s->seen, id, 1);
    VEC_PUSH(&s->c->scratch, &s->pending, id);
}

/* ops[operand] of each `op` whose first operand is `id`. */
static void visit_users(search *s, ir_id id, SpvOp op, uint32_t operand)
{
    IR_EACH_USE(use, s->c->m, id) {
        if (++s->steps > SEARCH_STEPS)
            return;
        if (use->user->op == op && ir_use_index(use) == 0)
            visit(s, ir_word(use->user, operand));
    }
}

static void visit_sources(search *s, const ir_inst *def)
{
    switch (def->op == SpvOpSpecConstantOp ? ir_spec_opcode(def) : def->op) {
    case SpvOpFunctionParameter:
        visit_users(s, ir_function_of(def)->def->id, SpvOpFunctionCall, ir_argument_index(def));
        visit_users(s, def->id, SpvOpStore, 1);
        break;
    case SpvOpVariable:
        visit(s, ir_word(def, IR_SPEC_OPERAND));
        visit_users(s, def->id, SpvOpStore, 1);
        break;
    case SpvOpLoad:
        visit(s, ir_source(def));
        break;
    case SpvOpBitcast:
    case SpvOpCopyObject:
    case SpvOpUConvert:
    case SpvOpSConvert:
    case SpvOpIAdd:
    case SpvOpISub:
    case SpvOpPhi:
    case SpvOpSelect:
        IR_EACH_ID_OPERAND(i, def) {
            if (ir_op_of(s->c->m, ir_type_of(s->c->m, def->ops[i])) == SpvOpTypeInt)
                visit(s, def->ops[i]);
        }
        break;
    default:
        break;
    }
}

uint32_t cv_trusted_alignment(const lowering *c)
{
    return quantity_alignment(quantity_fixed(c->coopvec->alignment));
}

uint32_t cv_operand_alignment(lowering *c, ir_id operand)
{
    uint32_t value;
    if (lv_fixed_value(c->m, operand, &value))
        return quantity_alignment(quantity_fixed(value));

    uint32_t bits = cv_trusted_alignment(c);
    search s = {.c = c};
    visit(&s, operand);
    for (uint32_t i = 0; i < s.pending.count && ++s.steps <= SEARCH_STEPS; i++) {
        if (lv_fixed_value(c->m, s.pending.items[i], &value))
            bits |= value;
        else
            visit_sources(&s, ir_def(c->m, s.pending.items[i]));
    }
    return quantity_alignment(quantity_fixed(bits));
}

quantity quantity_of_operand(lowering *c, ir_id operand)
{
    quantity q = quantity_of(c->m, operand);
    if (!q.id)
        return q;
    uint32_t alignment = cv_operand_alignment(c, operand);
    q.id = lv_to_u32(c, operand, false);
    return quantity_times(quantity_divide(c, q, alignment), alignment);
}

#include "transform/constant_choices.h"

#include "transform/derivatives.h"

typedef struct {
    ir_builder b;
    const ir_inst *inst;
    uint32_t operand;
    u32_vec constants;
    ir_inst_vec copies;
} expansion;

/* Takes the value's scalars from `*next` on. */
static ir_id constant_of(const tracer *t, ir_id type, uint32_t value, uint32_t *next)
{
    ir_module *m = t->m;
    uint32_t count = ir_member_count(m, type);
    if (!count) {
        trace_scalar scalar = trace_scalar_of(t, value, (*next)++);
        return scalar.source ? scalar.source : ir_const_bits(m, type, scalar.bits);
    }
    ir_id members[4];
    SpvOp op = SpvOpConstantComposite;
    for (uint32_t i = 0; i < count; i++) {
        members[i] = constant_of(t, ir_member_type(m, type, i), value, next);
        if (ir_op_has(ir_op_of(m, members[i]), IR_OP_SPEC_CONSTANT))
            op = SpvOpSpecConstantComposite;
    }
    return ir_intern(m, op, type, members, count);
}

static ir_id equals(ir_builder *b, ir_id value, ir_id constant)
{
    ir_module *m = b->m;
    ir_id type = ir_type_of(m, value), bool_type = ir_type_bool(m), all = 0;
    uint32_t count = ir_member_count(m, type);
    if (ir_op_of(m, type) != SpvOpTypeArray) {
        ir_id equal =
            IR_EMIT(b, SpvOpIEqual, ir_type_vector(m, bool_type, count ? count : 1), value, constant);
        return count ? IR_EMIT(b, SpvOpAll, bool_type, equal) : equal;
    }
    for (uint32_t i = 0; i < count; i++) {
        ir_id equal = equals(b, ir_extract(b, value, &i, 1), ir_def(m, constant)->ops[i]);
        all = all ? IR_EMIT(b, SpvOpLogicalAnd, bool_type, all, equal) : equal;
    }
    return all;
}

static ir_id is_chosen(expansion *e, uint32_t i)
{
    return equals(&e->b, e->inst->ops[e->operand], e->constants.items[i]);
}

static ir_inst *emit_copy(expansion *e, uint32_t i)
{
    ir_module *m = e->b.m;
    ir_emit(&e->b, e->inst->op, e->inst->type, e->inst->ops, e->inst->count);
    ir_inst *copy = e->b.before ? e->b.before->prev : e->b.block->insts.last;
    ir_set_operand(m, copy, e->operand, e->constants.items[i]);
    if (copy->id)
        ir_copy_decorations(m, e->inst->id, copy->id);
    VEC_PUSH(&m->arena, &e->copies, copy);
    return copy;
}

/* Derivatives are undefined under a branch that neighbours do not take. */
static ir_id run_each_and_select(expansion *e)
{
    ir_id result = emit_copy(e, 0)->id;
    for (uint32_t i = 1; i < e->constants.count; i++) {
        ir_id other = emit_copy(e, i)->id;
        result = ir_select(&e->b, is_chosen(e, i), other, result);
        ir_copy_precision(e->b.m, e->inst->id, result);
    }
    return result;
}

static ir_id run_one(expansion *e)
{
    ir_module *m = e->b.m;
    uint32_t cases[TRACE_MAX_VALUES] = {0};
    ir_id selector = ir_const_u32(m, 0);
    for (uint32_t i = 1; i < e->constants.count; i++) {
        cases[i] = i;
        ir_id condition = is_chosen(e, i);
        selector = ir_select(&e->b, condition, ir_const_u32(m, i), selector);
    }
    ir_choice choice;
    ir_begin_switch(&e->b, &choice, selector, cases, e->constants.count);
    VEC_EACH(i, &e->constants) {
        ir_inst *copy = emit_copy(e, i);
        ir_remake_images(m, copy, NULL);
        ir_end_arm(&e->b, &choice, copy->id);
    }
    return ir_end_choice(&e->b, &choice, e->inst->type);
}

ir_inst_vec use_constants(const tracer *t, ir_inst *inst, uint32_t operand, const trace_node *node)
{
    ir_module *m = t->m;
    expansion e = {.b = ir_before(m, inst), .inst = inst, .operand = operand};
    VEC_EACH(i, &node->values)
        VEC_PUSH(t->arena, &e.constants, constant_of(t, node->type, node->values.items[i], &(uint32_t){0}));
    /* With no value at all, the instruction is never reached. */
    if (e.constants.count <= 1) {
        ir_set_operand(m, inst, operand,
                       e.constants.count ? e.constants.items[0] : ir_const_null(m, node->type));
        VEC_PUSH(t->arena, &e.copies, inst);
        return e.copies;
    }
    ir_id result = derivatives_are_implicit(m, inst) ? run_each_and_select(&e) : run_one(&e);
    if (result) {
        ir_copy_precision(m, inst->id, result);
        ir_rewrite(m, inst, SpvOpCopyObject, inst->type, &result, 1);
    } else {
        ir_remove(m, inst);
    }
    return e.copies;
}

#include "transform/constant_choices.h"

#include "transform/dispatch.h"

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

ir_inst_vec use_constants(const tracer *t, ir_inst *inst, uint32_t operand, const trace_node *node)
{
    ir_module *m = t->m;
    u32_vec constants = {0};
    ir_inst_vec copies = {0};
    VEC_EACH(i, &node->values)
        VEC_PUSH(t->arena, &constants, constant_of(t, node->type, node->values.items[i], &(uint32_t){0}));
    /* With no value at all, the instruction is never reached. */
    if (constants.count <= 1) {
        ir_set_operand(m, inst, operand, constants.count ? constants.items[0] : ir_const_null(m, node->type));
        VEC_PUSH(t->arena, &copies, inst);
        return copies;
    }
    ir_builder b = ir_before(m, inst);
    dispatch_case *cases = ARENA_ARRAY(t->arena, dispatch_case, constants.count);
    VEC_EACH(i, &constants)
        cases[i].condition = equals(&b, inst->ops[operand], constants.items[i]);
    dispatch(m, inst, 0, cases, constants.count);
    VEC_EACH(i, &constants) {
        ir_set_operand(m, cases[i].copy, operand, constants.items[i]);
        if (ir_block_of(cases[i].copy) != b.block)
            ir_remake_images(m, cases[i].copy, NULL);
        VEC_PUSH(t->arena, &copies, cases[i].copy);
    }
    return copies;
}

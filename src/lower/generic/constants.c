/* Constant pointers that were cast to Generic. */
#include "lower/generic/rewriter.h"

ir_id generic_concrete_constant(rewriter *r, ir_id constant)
{
    ir_module *m = r->m;
    class_set classes = generic_classes(r, constant);
    ir_inst_vec path = {0};
    for (; generic_was_generic(r, constant); constant = ir_spec_operand(ir_def(m, constant)))
        VEC_PUSH(r->arena, &path, ir_def(m, constant));
    while (path.count) {
        const ir_inst *step = VEC_POP(&path);
        uint32_t *ops = arena_copy(r->arena, step->ops, step->count, sizeof *ops);
        ir_id type = generic_type_for(r, classes, step->type);
        ops[IR_SPEC_OPCODE] =
            ops[IR_SPEC_OPCODE] == SpvOpPtrCastToGeneric ? SpvOpBitcast : ops[IR_SPEC_OPCODE];
        ops[IR_SPEC_OPERAND] = constant;
        if (ops[IR_SPEC_OPCODE] != SpvOpBitcast || type != ir_type_of(m, constant))
            constant = ir_intern(m, SpvOpSpecConstantOp, type, ops, step->count);
    }
    return constant;
}

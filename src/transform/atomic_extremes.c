#include "transform/atomic_extremes.h"

bool is_extreme_of_other_sign(const ir_module *m, const ir_inst *inst)
{
    if (!ir_is_signed_extreme(inst) && !ir_is_unsigned_extreme(inst))
        return false;
    return ir_signedness(ir_def(m, inst->type)) ? ir_is_unsigned_extreme(inst) : ir_is_signed_extreme(inst);
}

ir_id extreme_with(ir_builder *b, const ir_inst *atomic, ir_id old)
{
    bool is_minimum = atomic->op == SpvOpAtomicSMin || atomic->op == SpvOpAtomicUMin;
    SpvOp less_than = ir_is_signed_extreme(atomic) ? SpvOpSLessThan : SpvOpULessThan;
    ir_id value = ir_atomic_value(atomic);
    ir_id replaces =
        IR_EMIT(b, less_than, ir_type_bool(b->m), is_minimum ? value : old, is_minimum ? old : value);
    return IR_EMIT(b, SpvOpSelect, atomic->type, replaces, value, old);
}

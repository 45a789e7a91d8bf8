#include "repair/pointer_casts/extremes.h"

bool is_extreme_of_other_sign(const ir_module *m, const ir_inst *inst)
{
    if (!ir_is_signed_extreme(inst) && !ir_is_unsigned_extreme(inst))
        return false;
    return ir_signedness(ir_def(m, inst->type)) ? ir_is_unsigned_extreme(inst) : ir_is_signed_extreme(inst);
}

/* What the atomic leaves where `old` was. */
static ir_id extreme_with(ir_builder *b, const ir_inst *atomic, ir_id old)
{
    bool is_minimum = atomic->op == SpvOpAtomicSMin || atomic->op == SpvOpAtomicUMin;
    SpvOp less_than = ir_is_signed_extreme(atomic) ? SpvOpSLessThan : SpvOpULessThan;
    ir_id value = ir_atomic_value(atomic);
    ir_id is_less = IR_EMIT(b, less_than, ir_type_bool(b->m), value, old);
    return IR_EMIT(b, SpvOpSelect, atomic->type, is_less, is_minimum ? value : old, is_minimum ? old : value);
}

/* An exchange that fails orders nothing, but it must be as volatile as one that succeeds. */
static ir_id semantics_of_failure(ir_module *m, const ir_inst *atomic)
{
    uint32_t semantics = 0;
    ir_const_u32_value(m, ir_atomic_semantics(atomic), &semantics);
    return ir_const_u32(m, semantics & SpvMemorySemanticsVolatileMask);
}

void exchange_in_loop(ir_module *m, ir_inst *atomic, ir_id helper_flag)
{
    ir_builder b = ir_before(m, atomic);
    ir_id boolean = ir_type_bool(m);
    ir_loop loop;
    ir_begin_loop(&b, &loop, SpvLoopControlMaskNone);
    ir_id expected = ir_loop_phi(&b, &loop, ir_atomic_value(atomic));
    ir_id wanted = extreme_with(&b, atomic, expected);
    ir_id old =
        IR_EMIT(&b, SpvOpAtomicCompareExchange, atomic->type, ir_pointer(atomic), ir_atomic_scope(atomic),
                ir_atomic_semantics(atomic), semantics_of_failure(m, atomic), wanted, expected);
    ir_id again = IR_EMIT(&b, SpvOpINotEqual, boolean, old, expected);
    if (helper_flag)
        again = IR_EMIT(&b, SpvOpSelect, boolean, ir_load(&b, helper_flag), ir_const_bool(m, false), again);
    ir_loop_next(&b, expected, old);
    ir_end_loop(&b, &loop, again);
    ir_supersede(m, atomic, old);
}

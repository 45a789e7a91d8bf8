#include "repair/pointer_casts/extremes.h"

#include "transform/atomic_extremes.h"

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

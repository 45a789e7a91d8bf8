/* Does without the result of OpAtomicCompareExchange, which naga 29 cannot read.
 *
 *   Before:  old = atomicCompSwap(n, a, b);     After:  do {
 *                                                           held = atomicExchange(lock, 1) == 0;
 *                                                           old = atomicLoad(n);
 *                                                           atomicAdd(n, held && old == a ? b - old : 0);
 *                                                           atomicAnd(lock, held ? 0 : 1);
 *                                                       } while (!held);
 *
 * Every atomic that changes such a variable takes the lock. The loop has no other branch, so a compiler
 * cannot move the release behind invocations that wait in the same subgroup.
 *
 * A lock is safe only within a workgroup, so the result of a compare-exchange in a buffer is an error. */
#include "analysis/entry_points.h"
#include "analysis/origin.h"
#include "lower/webgpu/webgpu.h"
#include "transform/atomic_extremes.h"

static ir_id shared_atomic(ir_builder *b, SpvOp op, ir_id pointer, ir_id value)
{
    ir_module *m = b->m;
    ir_id scope = ir_const_u32(m, SpvScopeWorkgroup), relaxed = ir_const_u32(m, SpvMemorySemanticsMaskNone);
    return ir_emit(b, op, op == SpvOpAtomicStore ? 0 : ir_pointee_of(m, pointer),
                   (const ir_id[]){pointer, scope, relaxed, value}, value ? 4 : 3);
}

/* What the atomic leaves where `old` was. */
static ir_id new_value(ir_builder *b, const ir_inst *atomic, ir_id old)
{
    ir_id value = ir_word(atomic, IR_ATOMIC_VALUE);
    switch (atomic->op) {
    case SpvOpAtomicCompareExchange:
        return choose(b, binary(b, SpvOpIEqual, old, ir_comparator(atomic)), ir_exchanged_value(atomic), old);
    case SpvOpAtomicIIncrement:
        return with_constant(b, SpvOpIAdd, old, 1);
    case SpvOpAtomicIDecrement:
        return with_constant(b, SpvOpISub, old, 1);
    case SpvOpAtomicIAdd:
        return binary(b, SpvOpIAdd, old, value);
    case SpvOpAtomicISub:
        return binary(b, SpvOpISub, old, value);
    case SpvOpAtomicAnd:
        return binary(b, SpvOpBitwiseAnd, old, value);
    case SpvOpAtomicOr:
        return binary(b, SpvOpBitwiseOr, old, value);
    case SpvOpAtomicXor:
        return binary(b, SpvOpBitwiseXor, old, value);
    case SpvOpAtomicSMin:
    case SpvOpAtomicUMin:
    case SpvOpAtomicSMax:
    case SpvOpAtomicUMax:
        return extreme_with(b, atomic, old);
    default: /* An exchange or a store. */
        return value;
    }
}

static void do_under_lock(ir_module *m, ir_inst *atomic, ir_id lock)
{
    ir_id zero = ir_const_u32(m, 0), one = ir_const_u32(m, 1), pointer = ir_pointer(atomic);
    ir_builder b = ir_before(m, atomic);
    ir_loop loop;
    ir_begin_loop(&b, &loop, SpvLoopControlMaskNone);
    ir_id was_taken = shared_atomic(&b, SpvOpAtomicExchange, lock, one);
    ir_id must_wait = binary(&b, SpvOpINotEqual, was_taken, zero);
    ir_id old = shared_atomic(&b, SpvOpAtomicLoad, pointer, 0);
    ir_id change = binary(&b, SpvOpISub, choose(&b, must_wait, old, new_value(&b, atomic, old)), old);
    shared_atomic(&b, SpvOpAtomicIAdd, pointer, change);
    shared_atomic(&b, SpvOpAtomicAnd, lock, was_taken);
    ir_end_loop(&b, &loop, must_wait);
    if (atomic->id)
        ir_replace(m, atomic, old);
    else
        ir_remove(m, atomic);
    m->rewrites++;
}

/* WebGPU clears Workgroup memory, but the output also stays right on Vulkan. */
static void open_lock(pass_context *c, ir_id lock)
{
    ir_module *m = c->m;
    ir_inst_vec entry_points = entry_points_using(m, &c->scratch, lock);
    VEC_EACH(i, &entry_points) {
        ir_builder b = at_start_of(m, function_of_entry_point(m, entry_points.items[i]));
        shared_atomic(&b, SpvOpAtomicStore, lock, ir_const_u32(m, 0));
        ir_id scope = ir_const_u32(m, SpvScopeWorkgroup);
        IR_EMIT(
            &b, SpvOpControlBarrier, 0, scope, scope,
            ir_const_u32(m, SpvMemorySemanticsAcquireReleaseMask | SpvMemorySemanticsWorkgroupMemoryMask));
    }
}

/* `marks` has the variables that need the lock. */
static void lower_compare_exchange(pass_context *c)
{
    ir_module *m = c->m;
    if (!name_variables(c))
        return;
    ir_inst_vec atomics = ir_find_insts(m, &c->arena, is_atomic_write);
    pass_clear_scratch(c);
    VEC_EACH(i, &atomics) {
        const ir_inst *atomic = atomics.items[i];
        SpvStorageClass storage = ir_storage_at(m, ir_pointer(atomic));
        if (atomic->op != SpvOpAtomicCompareExchange || !ir_is_needed(m, atomic->id))
            continue;
        if (storage == SpvStorageClassWorkgroup) {
            pass_set_mark(c, origin_root(m, ir_pointer(atomic))->id, 1);
        } else if (storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassUniform) {
            ir_error(m, DIAG_ILLEGAL, atomic,
                     "naga 29 cannot read the result of a compare-exchange in a buffer");
            diag_hint(m->diag, "Tint and naga 30 can: for them, pass --skip=compare-exchange");
            return;
        }
    }
    ir_id lock = 0;
    for (uint32_t i = atomics.count; i--;) {
        ir_id pointer = ir_pointer(atomics.items[i]);
        if (!pass_mark(c, origin_root(m, pointer)->id) ||
            ir_op_of(m, ir_pointee_of(m, pointer)) != SpvOpTypeInt)
            continue;
        lock = lock ? lock : ir_add_global(m, SpvStorageClassWorkgroup, ir_type_u32(m));
        do_under_lock(m, atomics.items[i], lock);
    }
    if (lock)
        open_lock(c, lock);
}

static bool applies(const pass_context *c)
{
    return is_shader(c) && ir_may_hold(c->m, SpvOpAtomicCompareExchange);
}

const pass pass_compare_exchange = {
    {"compare-exchange", NULL, "gets the result of a compare-exchange in Workgroup memory under a lock"},
    .selection = PASS_ON_REQUEST,
    .applies = applies,
    .run = lower_compare_exchange,
};

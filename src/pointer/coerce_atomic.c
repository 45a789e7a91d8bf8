/* Turns atomics into plain operations on memory that no other invocation sees, where Vulkan forbids them. */
#include "ir/evaluate.h"
#include "pointer/coerce.h"

/* An opcode, or GLSL(Name). */
static uint32_t plain_operation(SpvOp atomic)
{
    static const uint32_t pairs[][2] = {
        {SpvOpAtomicIIncrement, SpvOpIAdd}, {SpvOpAtomicIAdd, SpvOpIAdd},
        {SpvOpAtomicIDecrement, SpvOpISub}, {SpvOpAtomicISub, SpvOpISub},
        {SpvOpAtomicAnd, SpvOpBitwiseAnd},  {SpvOpAtomicOr, SpvOpBitwiseOr},
        {SpvOpAtomicXor, SpvOpBitwiseXor},  {SpvOpAtomicFAddEXT, SpvOpFAdd},
        {SpvOpAtomicSMin, GLSL(SMin)},      {SpvOpAtomicUMin, GLSL(UMin)},
        {SpvOpAtomicSMax, GLSL(SMax)},      {SpvOpAtomicUMax, GLSL(UMax)},
        {SpvOpAtomicFMinEXT, GLSL(NMin)},   {SpvOpAtomicFMaxEXT, GLSL(NMax)},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == atomic)
            return pairs[i][1];
    return SpvOpNop;
}

/* What the atomic leaves in memory. */
static ir_id updated_value(ir_builder *b, const ir_inst *atomic, ir_id old)
{
    SpvOp op = (SpvOp)atomic->op;
    if (ir_is_compare_exchange(atomic)) {
        ir_id matches = IR_EMIT(b, SpvOpIEqual, ir_type_bool(b->m), old, ir_comparator(atomic));
        return IR_EMIT(b, SpvOpSelect, atomic->type, matches, ir_exchanged_value(atomic), old);
    }
    ir_id operand = atomic->count > 3 ? ir_atomic_value(atomic) : ir_const_bits(b->m, atomic->type, 1);
    if (plain_operation(op) >= GLSL_BASE)
        return ir_emit_glsl(b, plain_operation(op) - GLSL_BASE, atomic->type, WORDS(old, operand));
    return op == SpvOpAtomicExchange ? operand : IR_EMIT(b, plain_operation(op), atomic->type, old, operand);
}

void coerce_atomic(ir_module *m, ir_inst *atomic)
{
    SpvOp op = (SpvOp)atomic->op;
    ir_id pointer = ir_pointer(atomic);
    if (op == SpvOpAtomicFlagTestAndSet || op == SpvOpAtomicFlagClear)
        return; /* Only kernels have these. */
    if (op == SpvOpAtomicStore) {
        ir_rewrite(m, atomic, SpvOpStore, 0, WORDS(pointer, ir_atomic_value(atomic)));
        return;
    }
    ir_builder b = ir_before_like(m, atomic->next, atomic->id);
    if (op != SpvOpAtomicLoad)
        ir_store(&b, pointer, updated_value(&b, atomic, atomic->id));
    ir_rewrite(m, atomic, SpvOpLoad, atomic->type, &pointer, 1);
}

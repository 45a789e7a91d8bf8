/* Turns atomics into plain operations on memory that no other invocation sees, where Vulkan forbids them. */
#include "pointer/coerce.h"

static SpvOp plain_operation(SpvOp atomic)
{
    switch (atomic) {
    case SpvOpAtomicIIncrement:
    case SpvOpAtomicIAdd:
        return SpvOpIAdd;
    case SpvOpAtomicIDecrement:
    case SpvOpAtomicISub:
        return SpvOpISub;
    case SpvOpAtomicAnd:
        return SpvOpBitwiseAnd;
    case SpvOpAtomicOr:
        return SpvOpBitwiseOr;
    case SpvOpAtomicXor:
        return SpvOpBitwiseXor;
    case SpvOpAtomicFAddEXT:
        return SpvOpFAdd;
    default:
        return SpvOpNop;
    }
}

static enum GLSLstd450 plain_extremum(SpvOp atomic)
{
    switch (atomic) {
    case SpvOpAtomicSMin:
        return GLSLstd450SMin;
    case SpvOpAtomicUMin:
        return GLSLstd450UMin;
    case SpvOpAtomicSMax:
        return GLSLstd450SMax;
    case SpvOpAtomicUMax:
        return GLSLstd450UMax;
    case SpvOpAtomicFMinEXT:
        return GLSLstd450NMin;
    case SpvOpAtomicFMaxEXT:
        return GLSLstd450NMax;
    default:
        return GLSLstd450Bad;
    }
}

/* What the atomic leaves in memory. */
static ir_id updated_value(ir_builder *b, const ir_inst *atomic, ir_id old)
{
    SpvOp op = (SpvOp)atomic->op;
    if (op == SpvOpAtomicCompareExchange || op == SpvOpAtomicCompareExchangeWeak) {
        ir_id matches = IR_EMIT(b, SpvOpIEqual, ir_type_bool(b->m), old, ir_comparator(atomic));
        return IR_EMIT(b, SpvOpSelect, atomic->type, matches, ir_exchanged_value(atomic), old);
    }
    ir_id operand = atomic->count > 3 ? ir_atomic_value(atomic) : ir_const_bits(b->m, atomic->type, 1);
    if (plain_extremum(op) != GLSLstd450Bad)
        return ir_emit_glsl(b, plain_extremum(op), atomic->type, WORDS(old, operand));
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

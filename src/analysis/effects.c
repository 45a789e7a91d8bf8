#include "analysis/effects.h"

#include "analysis/decorations.h"
#include "analysis/origin.h"
#include "analysis/type_facts.h"

/* After a trace or a call, the invocation may go on in another subgroup. */
static bool may_be_repacked(SpvExecutionModel stage)
{
    return stage == SpvExecutionModelRayGenerationKHR || stage == SpvExecutionModelClosestHitKHR ||
           stage == SpvExecutionModelMissKHR || stage == SpvExecutionModelIntersectionKHR ||
           stage == SpvExecutionModelCallableKHR;
}

bool built_in_may_change(SpvBuiltIn built_in, SpvExecutionModel stage)
{
    switch (built_in) {
    case SpvBuiltInHelperInvocation:
        return stage == SpvExecutionModelFragment;
    case SpvBuiltInRayTmaxKHR:
        return stage == SpvExecutionModelIntersectionKHR;
    case SpvBuiltInSMIDNV:
    case SpvBuiltInWarpIDNV:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return may_be_repacked(stage);
    default:
        return false;
    }
}

/* Whether or not the module says Volatile. An intersection shader has all that change in ray tracing. */
static bool is_changing_input(ir_module *m, ir_id variable)
{
    const ir_inst *decoration = ir_find_decoration(m, variable, SpvDecorationBuiltIn);
    if (!decoration)
        return false;
    SpvBuiltIn built_in = ir_decoration_value(decoration);
    return built_in_may_change(built_in, SpvExecutionModelFragment) ||
           (built_in_may_change(built_in, SpvExecutionModelIntersectionKHR) &&
            (ir_has_capability(m, SpvCapabilityRayTracingKHR) ||
             ir_has_capability(m, SpvCapabilityRayTracingNV)));
}

unsigned possible_qualifiers(const ir_module *m)
{
    if (ir_may_be_decorated(m, SpvDecorationVolatile))
        return DECOR_COHERENT | DECOR_VOLATILE;
    return ir_may_be_decorated(m, SpvDecorationCoherent) ? DECOR_COHERENT : 0;
}

/* Which of those the memory has that a pointer leads to. */
static unsigned qualifiers_of(ir_module *m, ir_id pointer)
{
    SpvStorageClass storage = ir_storage_at(m, pointer);
    unsigned possible = possible_qualifiers(m);
    if (storage == SpvStorageClassImage || storage == SpvStorageClassMax)
        return possible | DECOR_COHERENT;
    /* On a UniformConstant variable they are about the texels. */
    if ((!possible && storage != SpvStorageClassInput) || storage == SpvStorageClassUniformConstant)
        return 0;
    const ir_inst *root = origin_root(m, pointer);
    if (root->op != SpvOpVariable && storage != SpvStorageClassFunction) /* The variable is unknown. */
        return possible | DECOR_COHERENT;
    ir_id type = ir_pointee(m, root->type);
    unsigned found = decorations_of(m, root->id) & possible;
    if (type_has(m, type, TYPE_IS_COHERENT) ||
        (storage == SpvStorageClassInput && is_changing_input(m, root->id)))
        found |= DECOR_COHERENT;
    return type_has(m, type, TYPE_IS_VOLATILE) ? found | DECOR_VOLATILE : found;
}

static effect_kind access_effect(ir_module *m, const ir_inst *access)
{
    const uint32_t hints = SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask;
    const uint32_t observable = SpvMemoryAccessVolatileMask | SpvMemoryAccessMakePointerVisibleMask;
    bool is_load = access->op == SpvOpLoad;
    uint32_t mask = ir_access_mask(access);
    unsigned qualifiers = qualifiers_of(m, ir_pointer(access));
    if (!(mask & ~hints) && !qualifiers)
        return is_load ? EFFECT_LOAD : EFFECT_STORE;
    return is_load && !(mask & observable) && !(qualifiers & DECOR_VOLATILE) ? EFFECT_READS : EFFECT_UNKNOWN;
}

static effect_kind extended_effect(const ir_module *m, const ir_inst *inst)
{
    ir_ext_set set = ir_ext_set_of(m, inst);
    if (set != IR_SET_GLSL && set != IR_SET_OPENCL)
        return ir_is_debug_info(m, inst) ? EFFECT_DEBUG : EFFECT_UNKNOWN;
    if (ir_glsl_has(m, inst, IR_OP_INTERPOLATION))
        return EFFECT_PLACED;
    /* Those that write do so through a pointer. */
    return ir_has_pointer_operand(m, inst) ? EFFECT_UNKNOWN : EFFECT_NONE;
}

static unsigned image_qualifiers(const ir_module *m, ir_id image)
{
    const ir_inst *def = ir_def(m, image);
    while (def->op == SpvOpSampledImage || def->op == SpvOpImage || def->op == SpvOpCopyObject)
        def = ir_def(m, ir_source(def));
    const ir_inst *root = def->op == SpvOpLoad ? origin_root(m, ir_pointer(def)) : def;
    bool is_known = root->op == SpvOpVariable && !ir_function_of(root);
    return possible_qualifiers(m) & (is_known ? decorations_of(m, root->id) : ~0U);
}

static effect_kind image_effect(const ir_module *m, const ir_inst *inst)
{
    uint32_t mask = ir_image_operands(inst);
    unsigned qualifiers =
        ir_op_has(inst->op, IR_OP_TEXEL_ACCESS) ? image_qualifiers(m, ir_accessed_image(inst)) : 0;
    if (!inst->id || qualifiers & DECOR_VOLATILE ||
        mask & (SpvImageOperandsMakeTexelVisibleMask | SpvImageOperandsVolatileTexelMask))
        return EFFECT_UNKNOWN;
    bool may_change = qualifiers || mask & SpvImageOperandsNonPrivateTexelMask;
    return ir_op_has(inst->op, IR_OP_BLOCK_BOUND) && !may_change ? EFFECT_PLACED : EFFECT_READS;
}

/* The grammar's class is all that we know of most vendors' instructions. */
static effect_kind effect_by_class(ir_module *m, const ir_inst *inst)
{
    switch (ir_class(inst)) {
    case GRAMMAR_CLASS_IMAGE:
        return image_effect(m, inst);
    case GRAMMAR_CLASS_DERIVATIVE:
        return EFFECT_PLACED;
    case GRAMMAR_CLASS_CONVERSION:
    case GRAMMAR_CLASS_COMPOSITE:
    case GRAMMAR_CLASS_ARITHMETIC:
    case GRAMMAR_CLASS_BIT:
    case GRAMMAR_CLASS_RELATIONAL:
        return inst->id ? EFFECT_READS : EFFECT_UNKNOWN;
    default:
        return ir_op_has(inst->op, IR_OP_SUBGROUP) ? EFFECT_READS : EFFECT_UNKNOWN;
    }
}

effect_kind effect_of(ir_module *m, const ir_inst *inst)
{
    uint32_t properties = ir_op_properties(inst->op);
    if (properties & IR_OP_PURE)
        return type_has(m, inst->type, TYPE_IS_OPAQUE) ? EFFECT_PLACED : EFFECT_NONE;
    if (properties & (IR_OP_INERT | IR_OP_CONTROL))
        return properties & IR_OP_INERT ? EFFECT_NONE : EFFECT_CONTROL;
    switch (inst->op) {
    case SpvOpLoad:
    case SpvOpStore:
        return access_effect(m, inst);
    case SpvOpLine:
    case SpvOpNoLine:
        return EFFECT_DEBUG;
    case SpvOpExtInst:
        return extended_effect(m, inst);
    case SpvOpFunctionCall:
        return ir_function_at(m, ir_callee(inst))->is_pure ? EFFECT_READS : EFFECT_UNKNOWN;
    default:
        return effect_by_class(m, inst);
    }
}

bool is_removable(ir_module *m, const ir_inst *inst)
{
    return inst->op == SpvOpPhi || inst->op == SpvOpVariable ||
           (inst->id && effect_of(m, inst) <= EFFECT_READS);
}

bool function_is_pure(ir_module *m, const ir_function *function)
{
    IR_EACH_IN_FUNCTION(inst, function) {
        effect_kind effect = effect_of(m, inst);
        if (effect == EFFECT_UNKNOWN || inst->op == SpvOpUnreachable ||
            (effect == EFFECT_STORE && !ir_is_local_variable(origin_root(m, ir_pointer(inst)))) ||
            (effect == EFFECT_READS && inst->op != SpvOpFunctionCall))
            return false;
    }
    return true;
}

bool is_simple_access(ir_module *m, const ir_inst *inst, int i)
{
    if ((inst->op != SpvOpLoad && inst->op != SpvOpStore) || i != 0)
        return false;
    ir_id type = inst->op == SpvOpLoad ? inst->type : ir_type_of(m, ir_stored_value(inst));
    effect_kind effect = access_effect(m, inst);
    return type == ir_pointee_of(m, ir_pointer(inst)) && (effect == EFFECT_LOAD || effect == EFFECT_STORE);
}

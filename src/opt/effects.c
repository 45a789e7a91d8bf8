#include "opt/effects.h"

#include "analysis/origin.h"

/* The value can change while the invocation runs, whether or not the module says so. */
static bool is_changing_built_in(const optimizer *o, ir_id variable)
{
    const ir_inst *built_in = ir_find_decoration(o->m, variable, SpvDecorationBuiltIn);
    return built_in && (ir_word(built_in, 2) == SpvBuiltInHelperInvocation ||
                        ir_word(built_in, 2) == SpvBuiltInRayTmaxKHR);
}

static bool is_ordinary_memory(optimizer *o, ir_id pointer)
{
    SpvStorageClass storage = ir_storage_at(o->m, pointer);
    if (!o->has_coherent && storage != SpvStorageClassInput)
        return storage != SpvStorageClassImage && storage != SpvStorageClassMax;
    if (storage == SpvStorageClassUniformConstant) /* Coherent there is about the texels. */
        return true;
    const ir_inst *root = origin_root(o->m, pointer);
    if (opt_decorations(o, root->id) & DECOR_COHERENT ||
        opt_type_has(o, ir_pointee(o->m, root->type), TYPE_IS_COHERENT))
        return false;
    if (root->op != SpvOpVariable) /* The decoration may be on a variable that is out of sight. */
        return storage == SpvStorageClassFunction;
    return storage != SpvStorageClassInput || !is_changing_built_in(o, root->id);
}

static bool is_ordinary_access(optimizer *o, const ir_inst *access)
{
    uint32_t mask = ir_word(access, access->op == SpvOpLoad ? 1 : 2);
    return !(mask & ~(uint32_t)(SpvMemoryAccessAlignedMask | SpvMemoryAccessNontemporalMask)) &&
           is_ordinary_memory(o, access->ops[0]);
}

static opt_effect extended_effect(const ir_module *m, const ir_inst *inst)
{
    switch (ir_ext_set_of(m, inst)) {
    case IR_SET_GLSL:
        if (ir_glsl_has(m, inst, IR_OP_INTERPOLATION))
            return EFFECT_PLACED;
        return ir_has_pointer_operand(m, inst) ? EFFECT_UNKNOWN : EFFECT_NONE;
    case IR_SET_OPENCL:
        return ir_has_pointer_operand(m, inst) ? EFFECT_UNKNOWN : EFFECT_NONE;
    default:
        return ir_is_debug_info(m, inst) ? EFFECT_DEBUG : EFFECT_UNKNOWN;
    }
}

/* Whether the image may be decorated Coherent or Volatile. */
static bool may_be_coherent(const optimizer *o, ir_id image)
{
    const ir_inst *def = ir_def(o->m, image);
    while (def->op == SpvOpSampledImage || def->op == SpvOpImage || def->op == SpvOpCopyObject)
        def = ir_def(o->m, def->ops[0]);
    const ir_inst *root = def->op == SpvOpLoad ? origin_root(o->m, def->ops[0]) : def;
    return root->op != SpvOpVariable || ir_function_of(root) || opt_decorations(o, root->id) & DECOR_COHERENT;
}

/* Whether two such reads may differ though this invocation writes nothing between them. */
static bool reads_changing_texels(const optimizer *o, const ir_inst *inst)
{
    const uint32_t ordered = SpvImageOperandsMakeTexelVisibleMask | SpvImageOperandsVolatileTexelMask;
    bool reads_texels = inst->op == SpvOpImageRead || inst->op == SpvOpImageFetch ||
                        inst->op == SpvOpImageSparseRead || inst->op == SpvOpImageSparseFetch;
    return ir_image_operands(inst) & ordered ||
           (reads_texels && o->has_coherent && may_be_coherent(o, inst->ops[0]));
}

static opt_effect effect_by_range(optimizer *o, const ir_inst *inst)
{
    uint32_t op = inst->op;
    if (reads_changing_texels(o, inst))
        return EFFECT_UNKNOWN;
    if (op == SpvOpImageRead || (inst->id && ir_image_operands(inst) & SpvImageOperandsNonPrivateTexelMask))
        return EFFECT_READS;
    if (ir_op_has(op, IR_OP_PURE))
        return opt_type_has(o, inst->type, TYPE_IS_OPAQUE) ? EFFECT_PLACED : EFFECT_NONE;
    if (ir_op_has(op, IR_OP_BLOCK_BOUND))
        return EFFECT_PLACED;
    if ((ir_op_has(op, IR_OP_SUBGROUP | IR_OP_TAKES_OFFSET) && inst->id) ||
        op == SpvOpImageSparseTexelsResident)
        return EFFECT_READS;
    return EFFECT_UNKNOWN;
}

opt_effect opt_effect_of(optimizer *o, const ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpLoad:
        return is_ordinary_access(o, inst) ? EFFECT_LOAD : EFFECT_UNKNOWN;
    case SpvOpStore:
        return is_ordinary_access(o, inst) ? EFFECT_STORE : EFFECT_UNKNOWN;
    case SpvOpNop:
    case SpvOpUndef:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
    case SpvOpArrayLength:
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
    case SpvOpCooperativeMatrixLengthKHR:
    case SpvOpImageTexelPointer:
        return EFFECT_NONE;
    case SpvOpLine:
    case SpvOpNoLine:
        return EFFECT_DEBUG;
    case SpvOpExtInst:
        return extended_effect(o->m, inst);
    case SpvOpPhi:
    case SpvOpVariable:
    case SpvOpSelectionMerge:
    case SpvOpLoopMerge:
    case SpvOpBranch:
    case SpvOpBranchConditional:
    case SpvOpSwitch:
    case SpvOpReturn:
    case SpvOpReturnValue:
    case SpvOpUnreachable:
        return EFFECT_CONTROL;
    case SpvOpFunctionCall:
        return opt_knows(o, inst->ops[0], FUNCTION_IS_PURE) ? EFFECT_READS : EFFECT_UNKNOWN;

    default:
        return effect_by_range(o, inst);
    }
}

bool opt_is_simple_access(optimizer *o, const ir_use *use)
{
    const ir_inst *user = use->user;
    if ((user->op != SpvOpLoad && user->op != SpvOpStore) || ir_use_index(use) != 0)
        return false;
    ir_id value_type = user->op == SpvOpLoad ? user->type : ir_type_of(o->m, user->ops[1]);
    return value_type == ir_pointee_of(o->m, user->ops[0]) && is_ordinary_access(o, user);
}

pointer_usage opt_pointer_usage(optimizer *o, ir_id pointer, ir_inst_vec *users)
{
    pointer_usage usage = {0};
    u32_vec chains = {0};
    for (ir_id next = pointer; next; next = chains.count ? VEC_POP(&chains) : 0) {
        IR_EACH_USE(use, o->m, next) {
            ir_inst *user = use->user;
            if (opt_is_simple_access(o, use)) {
                *(user->op == SpvOpLoad ? &usage.reads : &usage.writes) = true;
            } else if (ir_is_access_chain(user) && ir_use_index(use) == 0) {
                VEC_PUSH(&o->scratch, &chains, user->id);
            } else if (user->op == SpvOpEntryPoint || ir_is_debug_info(o->m, user)) {
                continue;
            } else if (!ir_is_lifetime_marker(user)) {
                return (pointer_usage){true, true, true};
            }
            if (users)
                VEC_PUSH(&o->scratch, users, user);
        }
    }
    return usage;
}

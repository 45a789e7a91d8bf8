/* The required capabilities that the grammar lacks, from the specifications' prose and SPIRV-Tools'
 * validator. */
#include "analysis/capabilities/rules.h"

#include "analysis/origin.h"

/* ---- Numbers */

static const uint32_t storage_16[] = {SpvCapabilityStorageBuffer16BitAccess,
                                      SpvCapabilityUniformAndStorageBuffer16BitAccess,
                                      SpvCapabilityStoragePushConstant16, SpvCapabilityStorageInputOutput16};
static const uint32_t storage_8[] = {SpvCapabilityStorageBuffer8BitAccess,
                                     SpvCapabilityUniformAndStorageBuffer8BitAccess,
                                     SpvCapabilityStoragePushConstant8};

/* A narrow type needs its arithmetic capability, or else one for storage. */
static void number_rules(requirement_finder *f, const ir_inst *type)
{
    uint32_t width = ir_bit_width(type);
    bool is_float = type->op == SpvOpTypeFloat;
    if (width == 64)
        require(f, is_float ? SpvCapabilityFloat64 : SpvCapabilityInt64);
    if (width != 8 && width != 16)
        return;
    map_put(f->arena, &f->contents, type->id, width);
    SpvCapability arithmetic = width == 8 ? SpvCapabilityInt8
                               : is_float ? SpvCapabilityFloat16
                                          : SpvCapabilityInt16;
    if (is_float && type->count > 1) /* Its encoding names the capability. */
        return;
    if (is_float)
        require(f, SpvCapabilityFloat16Buffer);
    if (ir_has_capability(f->m, arithmetic))
        require(f, arithmetic);
    else if (width == 8)
        require_one(f, storage_8, COUNT_OF(storage_8));
    else
        require_one(f, storage_16, COUNT_OF(storage_16));
}

static void storage_rules(requirement_finder *f, SpvStorageClass storage, uint32_t widths,
                          bool is_buffer_block)
{
    uint32_t for_16 = 0, for_8 = 0;
    switch (storage) {
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassPhysicalStorageBuffer:
    case SpvStorageClassShaderRecordBufferKHR:
        for_16 = SpvCapabilityStorageBuffer16BitAccess;
        for_8 = SpvCapabilityStorageBuffer8BitAccess;
        break;
    case SpvStorageClassUniform:
        for_16 = is_buffer_block ? SpvCapabilityStorageBuffer16BitAccess
                                 : SpvCapabilityUniformAndStorageBuffer16BitAccess;
        for_8 = SpvCapabilityUniformAndStorageBuffer8BitAccess;
        break;
    case SpvStorageClassPushConstant:
        for_16 = SpvCapabilityStoragePushConstant16;
        for_8 = SpvCapabilityStoragePushConstant8;
        break;
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
        for_16 = SpvCapabilityStorageInputOutput16;
        break;
    default:
        break;
    }
    if (for_16 && widths & 16)
        require(f, for_16);
    if (for_8 && widths & 8)
        require(f, for_8);
}

/* Only the variable shows whether Uniform memory is a storage buffer of the old kind. */
static void uniform_variable_rules(requirement_finder *f, const ir_inst *variable)
{
    ir_id type = ir_without_arrays(f->m, ir_pointee(f->m, variable->type));
    storage_rules(f, SpvStorageClassUniform, map_get(&f->contents, type),
                  ir_find_decoration(f->m, type, SpvDecorationBufferBlock));
}

/* ---- Variable pointers */

static bool is_logical_pointer(const requirement_finder *f, ir_id type)
{
    return f->is_logical && ir_is_pointer(f->m, type) &&
           ir_storage_of(f->m, type) != SpvStorageClassPhysicalStorageBuffer;
}

static void require_variable_pointer(requirement_finder *f, ir_id type, bool is_in_one_buffer)
{
    bool is_buffer = ir_storage_of(f->m, type) == SpvStorageClassStorageBuffer;
    if (!is_logical_pointer(f, type))
        return;
    if (is_buffer)
        require(f, SpvCapabilityVariablePointersStorageBuffer);
    if (!is_buffer || !is_in_one_buffer)
        require(f, SpvCapabilityVariablePointers);
}

/* Whether the operands that are pointers, other than null and the result itself, are in one Block. */
static bool stays_in_one_buffer(const ir_module *m, const ir_inst *inst)
{
    const ir_inst *buffer = NULL;
    IR_EACH_ID_OPERAND(i, inst) {
        if (!ir_is_pointer(m, ir_type_of(m, inst->ops[i])))
            continue;
        const ir_inst *root = origin_root(m, inst->ops[i]);
        if (ir_is_ptr_access_chain(root))
            root = origin_root(m, ir_base(root));
        if (root == inst || root->op == SpvOpConstantNull)
            continue;
        if (root->op != SpvOpVariable || (buffer && root != buffer) ||
            ir_op_of(m, ir_pointee(m, root->type)) != SpvOpTypeStruct)
            return false;
        buffer = root;
    }
    return true;
}

static void pointer_result_rules(requirement_finder *f, const ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpVariable:
    case SpvOpUntypedVariableKHR:
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
    case SpvOpImageTexelPointer:
    case SpvOpCopyObject:
        break;
    case SpvOpFunctionParameter:
        if (ir_storage_of(f->m, inst->type) == SpvStorageClassStorageBuffer)
            require_variable_pointer(f, inst->type, true);
        break;
    case SpvOpPhi:
    case SpvOpSelect:
        require_variable_pointer(f, inst->type, stays_in_one_buffer(f->m, inst));
        break;
    default:
        require_variable_pointer(f, inst->type,
                                 inst->op == SpvOpConstantNull || ir_is_ptr_access_chain(inst));
    }
}

static void argument_rules(requirement_finder *f, const ir_inst *call)
{
    for (uint32_t i = 1; i < call->count; i++) {
        const ir_inst *argument = ir_def(f->m, call->ops[i]);
        SpvStorageClass storage = ir_storage_of(f->m, argument->type);
        bool is_whole = ir_is_variable(argument) || argument->op == SpvOpFunctionParameter;
        if (storage == SpvStorageClassStorageBuffer || (storage == SpvStorageClassWorkgroup && !is_whole))
            require_variable_pointer(f, argument->type, true);
    }
}

/* ---- Types */

static void image_type_rules(requirement_finder *f, const ir_inst *type)
{
    ir_image image = ir_image_of(f->m, type->id);
    SpvCapability capabilities[3];
    uint32_t count = ir_image_sampled(type) == 1 ? 0 : ir_storage_image_capabilities(&image, capabilities);
    for (uint32_t i = 0; i < count; i++)
        require(f, capabilities[i]);
    if (image.dim == SpvDimCube && image.arrayed)
        require(f, SpvCapabilitySampledCubeArray);
    if (ir_width(f->m, image.sampled_type) == 64)
        require(f, SpvCapabilityInt64ImageEXT);
}

static void type_rules(requirement_finder *f, const ir_inst *type)
{
    switch (type->op) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        number_rules(f, type);
        return;
    case SpvOpTypeImage:
        image_type_rules(f, type);
        return;
    case SpvOpTypeUntypedPointerKHR:
        storage_rules(f, (SpvStorageClass)ir_storage_class(type), 8 | 16, false);
        return;
    case SpvOpTypePointer:
        if (ir_storage_class(type) != SpvStorageClassUniform)
            storage_rules(f, (SpvStorageClass)ir_storage_class(type),
                          map_get(&f->contents, ir_pointee_type(type)), false);
        return;
    case SpvOpTypeVector:
        if (ir_literal_length(type) > 4)
            require_any(f, WORDS(SpvCapabilityVector16, CAPABILITY_LONG_VECTOR));
        break;
    default:
        break;
    }
    uint32_t widths = 0;
    IR_EACH_ID_OPERAND(i, type) {
        widths |= map_get(&f->contents, type->ops[i]);
        if (type->op != SpvOpTypeFunction && type->op != SpvOpTypeForwardPointer)
            require_variable_pointer(f, type->ops[i], false);
    }
    if (widths)
        map_put(f->arena, &f->contents, type->id, widths);
}

/* ---- Instructions */

static void unformatted_rules(requirement_finder *f, const ir_inst *inst, SpvCapability capability)
{
    ir_image image = ir_image_of(f->m, ir_type_of(f->m, ir_accessed_image(inst)));
    if (image.format == SpvImageFormatUnknown && image.dim != SpvDimSubpassData)
        require(f, capability);
}

enum { TRACE_FLAGS = 1, QUERY_FLAGS = 2 }; /* Operands. */

/* Ray flags are a value, so the grammar cannot see them. DXC joins those of a query and of a call with an
 * Or. */
static void ray_flag_rules(requirement_finder *f, ir_id flags)
{
    const uint32_t skips = SpvRayFlagsSkipTrianglesKHRMask | SpvRayFlagsSkipAABBsKHRMask;
    const ir_inst *def = ir_def(f->m, flags);
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t value = 0;
        if (!ir_const_u32_value(f->m, def->op == SpvOpBitwiseOr ? def->ops[i] : flags, &value) ||
            value & skips)
            require(f, SpvCapabilityRayTraversalPrimitiveCullingKHR);
    }
}

/* The grammar lets any of three capabilities enable the arithmetic, but the operation decides which. */
static bool group_arithmetic_rules(requirement_finder *f, const ir_inst *inst)
{
    if (!ir_op_has(inst->op, IR_OP_SUBGROUP_ARITHMETIC))
        return false;
    if (ir_group_operation(inst) <= SpvGroupOperationExclusiveScan &&
        ir_has_capability(f->m, SpvCapabilityGroupNonUniformArithmetic))
        require(f, SpvCapabilityGroupNonUniformArithmetic);
    else if (ir_group_operation(inst) <= SpvGroupOperationExclusiveScan)
        return false;
    return true;
}

static bool needs_kernel_as_constant(const ir_module *m, uint32_t op)
{
    if (op == SpvOpUConvert)
        return m->version < SPIRV_VERSION(1, 4);
    if (op == SpvOpSConvert || op == SpvOpFConvert || op == SpvOpQuantizeToF16)
        return false;
    grammar_class class = (grammar_class)grammar_opcode(op)->class;
    return class == GRAMMAR_CLASS_CONVERSION || class == GRAMMAR_CLASS_MEMORY || op == SpvOpFNegate ||
           op == SpvOpFAdd || op == SpvOpFSub || op == SpvOpFMul || op == SpvOpFDiv || op == SpvOpFRem ||
           op == SpvOpFMod;
}

static void extended_rules(requirement_finder *f, const ir_inst *inst)
{
    ir_ext_set set = ir_ext_set_of(f->m, inst);
    if (set == IR_SET_OPENCL)
        require(f, SpvCapabilityKernel);
    if (set != IR_SET_OTHER)
        return;
    /* Their grammars do not say so. */
    const char *name = ir_string(ir_def(f->m, ir_ext_import(inst)), 0);
    if (strcmp(name, "SPV_AMD_shader_explicit_vertex_parameter") == 0)
        require(f, SpvCapabilityInterpolationFunction);
    if (strcmp(name, "SPV_AMD_shader_ballot") == 0)
        require(f, SpvCapabilityGroups);
}

/* Returns whether the opcode has any. */
static bool opcode_rules(requirement_finder *f, const ir_inst *inst)
{
    ir_module *m = f->m;
    switch (inst->op) {
    case SpvOpMemoryModel:
        if (!m->sections[IR_ENTRY_POINTS].first)
            require(f, SpvCapabilityLinkage);
        if (ir_has_capability(m, SpvCapabilityShaderInvocationReorderNV) ||
            ir_has_capability(m, CAPABILITY_INVOCATION_REORDER_EXT))
            require(f, SpvCapabilityRayTraversalPrimitiveCullingKHR);
        break;
    case SpvOpVariable:
        require_variable_pointer(f, ir_pointee(m, inst->type), false);
        if (ir_storage_class(inst) == SpvStorageClassUniform)
            uniform_variable_rules(f, inst);
        break;
    case SpvOpFunctionCall:
        argument_rules(f, inst);
        break;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
        require_variable_pointer(f, ir_type_of(m, ir_left(inst)), stays_in_one_buffer(m, inst));
        break;
    case SpvOpImageRead:
    case SpvOpImageSparseRead:
        unformatted_rules(f, inst, SpvCapabilityStorageImageReadWithoutFormat);
        break;
    case SpvOpImageWrite:
        unformatted_rules(f, inst, SpvCapabilityStorageImageWriteWithoutFormat);
        break;
    case SpvOpTraceRayKHR:
    case SpvOpTraceNV:
    case SpvOpTraceRayMotionNV:
    case SpvOpTraceMotionNV:
        ray_flag_rules(f, inst->ops[TRACE_FLAGS]);
        break;
    case SpvOpRayQueryInitializeKHR:
        ray_flag_rules(f, inst->ops[QUERY_FLAGS]);
        break;
    case SpvOpSpecConstantOp:
        if (needs_kernel_as_constant(m, ir_spec_opcode(inst)))
            require(f, SpvCapabilityKernel);
        break;
    case SpvOpExtInst:
        extended_rules(f, inst);
        break;
    default:
        if (ir_class(inst) == GRAMMAR_CLASS_ATOMIC) {
            ir_id type = inst->op == SpvOpAtomicStore ? ir_type_of(m, ir_atomic_value(inst)) : inst->type;
            if (ir_op_of(m, type) == SpvOpTypeInt && ir_width(m, type) == 64)
                require(f, SpvCapabilityInt64Atomics);
        } else if (ir_is_type(inst)) {
            type_rules(f, inst);
        } else {
            return false;
        }
    }
    return true;
}

bool apply_instruction_rules(requirement_finder *f)
{
    const ir_inst *inst = f->inst;
    if (is_logical_pointer(f, inst->type))
        pointer_result_rules(f, inst);
    f->has_rules = opcode_rules(f, inst);
    /* The grammar lists several capabilities for these two. The rules for pointers above, or the addressing
     * model, have already required the right one. */
    if (inst->op == SpvOpPtrAccessChain || inst->op == SpvOpPtrDiff)
        return is_logical_pointer(f, ir_type_of(f->m, ir_left(inst))) || inst->op == SpvOpPtrAccessChain;
    return group_arithmetic_rules(f, inst);
}

void apply_operand_rules(requirement_finder *f, const char *kind, uint32_t word)
{
    if (strcmp(kind, "IdScope") == 0) {
        uint32_t scope = 0;
        bool is_known = ir_const_u32_value(f->m, word, &scope);
        if ((!is_known || scope == SpvScopeDevice) && ir_has_capability(f->m, SpvCapabilityVulkanMemoryModel))
            require(f, SpvCapabilityVulkanMemoryModelDeviceScope);
        if ((!is_known || scope == SpvScopeSubgroup) && ir_class(f->inst) != GRAMMAR_CLASS_GROUP)
            require(f, ir_is_kernel(f->m) ? SpvCapabilityGroups : SpvCapabilityGroupNonUniform);
        if (!is_known || scope == SpvScopeShaderCallKHR)
            require(f, SpvCapabilityRayTracingKHR);
    } else if (strcmp(kind, "ImageOperands") == 0 && word & SpvImageOperandsOffsetsMask) {
        require(f, SpvCapabilityImageGatherExtended);
    } else if (strcmp(kind, "Decoration") == 0 && word == SpvDecorationFPRoundingMode) {
        require_one(f, storage_16, COUNT_OF(storage_16));
    }
}

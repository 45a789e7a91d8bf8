/* Refuses what the profile's passes have left and WebGPU lacks, and names the instruction.
 *
 * --allow lets a capability through, with the built-ins that come with it, for a device that has more than
 * the standard. The capabilities and extensions that nothing needs go, since naga refuses those that it
 * lacks. */
#include "lower/webgpu/check.h"

#include "analysis/capabilities/required.h"
#include "lower/webgpu/webgpu.h"

static const pass_option limits_flag = {
    {"ignore-webgpu-limits", NULL, "accept bindings, locations and formats that not every WebGPU device has"},
    .role = OPTION_CONFIGURES};

bool ignores_limits(const pass_context *c)
{
    return pass_given(c, &limits_flag);
}

/* ---- Capabilities */

static bool is_standard(uint32_t capability)
{
    switch (capability) {
    case SpvCapabilityMatrix:
    case SpvCapabilityShader:
    case SpvCapabilityClipDistance:
    case SpvCapabilitySampleRateShading:
    case SpvCapabilityDerivativeControl:
    case SpvCapabilityImageQuery:
    case SpvCapabilitySampled1D:
    case SpvCapabilityImage1D:
    case SpvCapabilitySampledCubeArray:
    case SpvCapabilityStorageImageExtendedFormats:
    case SpvCapabilityFloat16:
    case SpvCapabilityStorageBuffer16BitAccess:
    case SpvCapabilityUniformAndStorageBuffer16BitAccess:
        return true;
    default:
        return false;
    }
}

/* What the passes have left no use of, though the grammar cannot tell. */
static bool is_spent(uint32_t capability)
{
    switch (capability) {
    case SpvCapabilityFloat16Buffer:
    case SpvCapabilityStoragePushConstant16:
    case SpvCapabilityStorageInputOutput16:
    case SpvCapabilityImageGatherExtended:
        return true;
    default:
        return false;
    }
}

static const char *feature_of(ir_module *m, uint32_t capability)
{
    const char *name = grammar_value_name("Capability", capability), *feature = NULL;
    if (capability == SpvCapabilityPhysicalStorageBufferAddresses)
        feature = "device addresses";
    else if (starts_with(name, "Ray"))
        feature = "ray queries or ray tracing";
    else if (starts_with(name, "GroupNonUniform"))
        feature = "subgroup operations that both translators read";
    else if (capability == SpvCapabilityInterpolationFunction)
        feature = "interpolation functions";
    else if (capability == SpvCapabilityFloatControls2)
        feature = "float controls";
    else if (starts_with(name, "Int") || starts_with(name, "Float") || strstr(name, "8BitAccess"))
        feature = "numbers of this type";
    else if (capability == SpvCapabilitySparseResidency)
        feature = "sparse textures, whose status this code uses";
    return arena_printf(&m->arena, "%s (capability %s)", feature ? feature : "form of this instruction",
                        name);
}

static bool is_allowed(const pass_context *c, uint32_t capability)
{
    const grammar_kind *kind = grammar_find_kind("Capability");
    VEC_EACH(i, &c->settings->allowed) {
        const grammar_entry *entry = grammar_find_value(kind, c->settings->allowed.items[i]);
        if (entry->value == capability ||
            (entry->capability_count && grammar_capability(entry, 0) == capability))
            return true;
    }
    return is_standard(capability);
}

static bool has_only_standard_capabilities(const pass_context *c)
{
    IR_EACH(inst, &c->m->sections[IR_CAPABILITIES])
        if (!is_allowed(c, ir_capability(inst)))
            return false;
    return true;
}

/* Code says more than a declaration, so the first witness is reported. */
static void check_capabilities(pass_context *c)
{
    ir_module *m = c->m;
    if (has_only_standard_capabilities(c))
        return;
    required_capabilities needed = required_capabilities_of(m, &c->arena, c->settings);
    const grammar_kind *kind = grammar_find_kind("Capability");
    uint32_t first = 0;
    for (uint32_t i = 0; i < kind->count; i++) {
        uint32_t capability = grammar_entry_at(kind, i)->value, index = map_get(&needed.index, capability);
        if (index && !is_allowed(c, capability) && !is_spent(capability) &&
            (!first || index < map_get(&needed.index, first)))
            first = capability;
    }
    if (first) {
        no_form(m, capability_witness(&needed, first), feature_of(m, first),
                "write the shader without it, or name the capability in --allow if your translator has it");
        return;
    }
    IR_EACH_SAFE(inst, &m->sections[IR_CAPABILITIES])
        if (!is_allowed(c, ir_capability(inst)))
            ir_remove(m, inst);
    ir_add_capability(m, SpvCapabilityShader);
    for (uint32_t i = 0; i < kind->count; i++) /* One that went may have implied others. */
        if (is_standard(grammar_entry_at(kind, i)->value) &&
            capability_witness(&needed, grammar_entry_at(kind, i)->value))
            ir_add_capability(m, (SpvCapability)grammar_entry_at(kind, i)->value);
}

static bool is_needed_extension(ir_module *m, const char *name)
{
    const grammar_kind *kind = grammar_find_kind("Capability");
    IR_EACH(inst, &m->sections[IR_CAPABILITIES]) {
        const grammar_entry *entry = grammar_find_value(kind, ir_capability(inst));
        for (uint32_t i = 0; entry->version > m->version && i < entry->extension_count; i++)
            if (strcmp(grammar_extension(entry, i), name) == 0)
                return true;
    }
    return strcmp(name, "SPV_KHR_non_semantic_info") == 0 ||
           (strcmp(name, "SPV_KHR_storage_buffer_storage_class") == 0 && m->version < SPIRV_VERSION(1, 3));
}

static void trim_extensions(ir_module *m)
{
    if (ir_has_extension(m, "SPV_KHR_variable_pointers") && m->version < SPIRV_VERSION(1, 3))
        ir_add_extension(m, "SPV_KHR_storage_buffer_storage_class");
    IR_EACH_SAFE(extension, &m->sections[IR_EXTENSIONS])
        if (!is_needed_extension(m, ir_string(extension, 0)))
            ir_remove(m, extension);
}

/* ---- What takes no capability */

static void check_extended(ir_module *m, const ir_inst *inst)
{
    ir_ext_set set = ir_ext_set_of(m, inst);
    const char *name = ir_string(ir_def(m, ir_ext_import(inst)), 0);
    if (set == IR_SET_NON_SEMANTIC)
        no_form(m, inst, arena_printf(&m->arena, "%.80s", name), "pass --strip-nonsemantic to remove it");
    else if (set != IR_SET_GLSL && !ir_is_debug_info(m, inst))
        no_form(m, inst, arena_printf(&m->arena, "instructions of %.80s", name),
                "write the shader without them");
}

static void check_instruction(pass_context *c, const ir_inst *inst)
{
    ir_module *m = c->m;
    uint32_t scope = SpvScopeWorkgroup;
    if (ir_is_extended(inst->op))
        check_extended(m, inst);
    else if (ir_class(inst) == GRAMMAR_CLASS_IMAGE || inst->op == SpvOpImageTexelPointer)
        check_image_operation(c, inst);
    else if (inst->op == SpvOpControlBarrier && ir_const_u32_value(m, ir_word(inst, 0), &scope) &&
             scope != SpvScopeWorkgroup && !is_allowed(c, SpvCapabilityGroupNonUniform))
        no_form(m, inst, "subgroup barriers", "use a barrier of the workgroup");
    else if (ir_class(inst) == GRAMMAR_CLASS_DERIVATIVE && ir_width(m, inst->type) != 32)
        no_form(m, inst, "derivatives of this type", "convert to 32 bits first");
}

static void check_type(pass_context *c, const ir_inst *type)
{
    ir_module *m = c->m;
    bool is_narrow = type->op == SpvOpTypeInt && ir_bit_width(type) == 16;
    if (type->op == SpvOpTypeStruct && !type->count)
        no_form(m, type, "empty structs", "give the struct a member");
    else if (is_narrow && !is_allowed(c, SpvCapabilityInt16))
        no_form(m, type, "16-bit integers", "use 32-bit integers");
    else if (type->op == SpvOpTypeFloat && ir_bit_width(type) == 16)
        ir_add_capability(m, SpvCapabilityFloat16);
}

static void check_mode(ir_module *m, const ir_inst *mode)
{
    uint32_t kind = ir_execution_mode(mode);
    if (kind == SpvExecutionModeEarlyFragmentTests)
        no_form(m, mode, "early fragment tests for a shader that discards or writes",
                "test the depth in the shader");
    else if (kind != SpvExecutionModeLocalSize && kind != SpvExecutionModeOriginUpperLeft &&
             kind != SpvExecutionModeDepthReplacing)
        no_form(m, mode,
                arena_printf(&m->arena, "execution mode %s", grammar_value_name("ExecutionMode", kind)),
                "write the shader without it");
}

static void check(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_IN_CODE(inst, m)
        check_instruction(c, inst);
    check_resources(c);
    check_interfaces(c);
    if (!ir_failed(m))
        check_capabilities(c);
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (ir_is_extended(global->op))
            check_extended(m, global);
        else
            check_type(c, global);
    IR_EACH(mode, &m->sections[IR_EXECUTION_MODES])
        check_mode(m, mode);
    trim_extensions(m);
}

const pass pass_webgpu_check = {
    {"webgpu-check", NULL, "refuses what has no form in WebGPU"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&limits_flag),
    .run = check,
};

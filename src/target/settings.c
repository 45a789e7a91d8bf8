#include "target/settings.h"

#include <stdlib.h>

bool target_avoids(const pass_settings *settings, SpvCapability capability)
{
    bool is_lowered_for_webgpu = capability == SpvCapabilityVariablePointers ||
                                 capability == SpvCapabilityVariablePointersStorageBuffer ||
                                 capability == CAPABILITY_LONG_VECTOR;
    return u32_vec_contains(&settings->avoided, capability) || (settings->is_webgpu && is_lowered_for_webgpu);
}

bool target_allows(const pass_settings *settings, SpvCapability capability)
{
    return u32_vec_contains(&settings->allowed, capability);
}

/* The target's Vulkan version, or else the oldest that takes the module's SPIR-V version. */
static uint32_t target_vulkan_version(const ir_module *m, const pass_settings *settings)
{
    if (settings->vulkan)
        return settings->vulkan;
    if (m->version >= SPIRV_VERSION(1, 6))
        return 13;
    if (m->version >= SPIRV_VERSION(1, 4))
        return 12;
    return m->version > SPIRV_VERSION(1, 0) ? 11 : 10;
}

/* The first Vulkan version in which every device has the capability, or 0. */
static uint32_t guaranteed_since(SpvCapability capability)
{
    switch (capability) {
    case SpvCapabilityMatrix:
    case SpvCapabilityShader:
    case SpvCapabilityInputAttachment:
    case SpvCapabilitySampled1D:
    case SpvCapabilityImage1D:
    case SpvCapabilitySampledBuffer:
    case SpvCapabilityImageBuffer:
    case SpvCapabilityImageQuery:
    case SpvCapabilityDerivativeControl:
    case SpvCapabilityStorageImageExtendedFormats:
        return 10;
    case SpvCapabilityShaderNonUniform:
        return 12;
    case SpvCapabilityVulkanMemoryModel:
    case SpvCapabilityVulkanMemoryModelDeviceScope:
    case SpvCapabilityPhysicalStorageBufferAddresses:
    case SpvCapabilityDemoteToHelperInvocation:
        return 13;
    case SpvCapabilityInt8:
    case SpvCapabilityInt16:
    case SpvCapabilityStorageBuffer8BitAccess:
    case SpvCapabilityStorageBuffer16BitAccess:
    case SpvCapabilityVariablePointers:
    case SpvCapabilityVariablePointersStorageBuffer:
        return 14;
    default:
        return 0;
    }
}

bool target_has_bindless_handles(ir_module *m, const pass_settings *settings)
{
    return ir_has_capability(m, SpvCapabilityBindlessTextureNV) && !settings->is_webgpu;
}

bool target_may_use(ir_module *m, const pass_settings *settings, SpvCapability capability)
{
    if (target_avoids(settings, capability))
        return false;
    uint32_t since = guaranteed_since(capability);
    return ir_has_capability(m, capability) || target_allows(settings, capability) ||
           (since && !ir_is_kernel(m) && since <= target_vulkan_version(m, settings));
}

bool is_from_hlsl(const ir_module *m, const pass_settings *settings)
{
    IR_EACH(inst, &m->sections[IR_SOURCES])
        if (inst->op == SpvOpSource && ir_source_language(inst) == SpvSourceLanguageHLSL)
            return true;
    return settings->is_hlsl;
}

const ir_inst *spec_id_of(const ir_module *m, const ir_inst *inst)
{
    return ir_is_spec_scalar(inst) ? ir_find_decoration(m, inst->id, SpvDecorationSpecId) : NULL;
}

int compare_spec_values(const void *a, const void *b)
{
    return compare_u32(((const spec_value *)a)->id, ((const spec_value *)b)->id);
}

const spec_value *spec_value_for(const ir_module *m, const spec_value_vec *values, const ir_inst *inst)
{
    const ir_inst *spec_id = values->count ? spec_id_of(m, inst) : NULL;
    if (!spec_id)
        return NULL;
    spec_value key = {.id = ir_decoration_value(spec_id)};
    return bsearch(&key, values->items, values->count, sizeof key, compare_spec_values);
}

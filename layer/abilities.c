#include "abilities.h"

#include <string.h>

#define PLACE(type, name, member)                                                                            \
    {                                                                                                        \
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, offsetof(VkPhysicalDevice##name, member)                   \
    }
#define IN_1_1(member) PLACE(VULKAN_1_1_FEATURES, Vulkan11Features, member)
#define IN_1_2(member) PLACE(VULKAN_1_2_FEATURES, Vulkan12Features, member)
#define IN_1_3(member) PLACE(VULKAN_1_3_FEATURES, Vulkan13Features, member)

const feature features[FEATURE_COUNT] = {
    [MEMORY_MODEL] = {"VulkanMemoryModel", "VK_KHR_vulkan_memory_model", VK_API_VERSION_1_2,
                      PLACE(VULKAN_MEMORY_MODEL_FEATURES, VulkanMemoryModelFeatures, vulkanMemoryModel),
                      IN_1_2(vulkanMemoryModel)},
    [DEVICE_SCOPE] = {"VulkanMemoryModelDeviceScope", "VK_KHR_vulkan_memory_model", VK_API_VERSION_1_2,
                      PLACE(VULKAN_MEMORY_MODEL_FEATURES, VulkanMemoryModelFeatures,
                            vulkanMemoryModelDeviceScope),
                      IN_1_2(vulkanMemoryModelDeviceScope)},
    [FLOAT16] = {"Float16", "VK_KHR_shader_float16_int8", VK_API_VERSION_1_2,
                 PLACE(SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features, shaderFloat16),
                 IN_1_2(shaderFloat16)},
    [INT8] = {"Int8", "VK_KHR_shader_float16_int8", VK_API_VERSION_1_2,
              PLACE(SHADER_FLOAT16_INT8_FEATURES, ShaderFloat16Int8Features, shaderInt8), IN_1_2(shaderInt8)},
    [INT16] = {"Int16", .own = PLACE(FEATURES_2, Features2, features.shaderInt16)},
    [INT64] = {"Int64", .own = PLACE(FEATURES_2, Features2, features.shaderInt64)},
    [STORAGE_16_BIT] = {"StorageBuffer16BitAccess",
                        .own = PLACE(16BIT_STORAGE_FEATURES, 16BitStorageFeatures, storageBuffer16BitAccess),
                        IN_1_1(storageBuffer16BitAccess)},
    [STORAGE_8_BIT] = {"StorageBuffer8BitAccess", "VK_KHR_8bit_storage", VK_API_VERSION_1_2,
                       PLACE(8BIT_STORAGE_FEATURES, 8BitStorageFeatures, storageBuffer8BitAccess),
                       IN_1_2(storageBuffer8BitAccess)},
    [DOT_PRODUCT] = {"DotProduct", "VK_KHR_shader_integer_dot_product", VK_API_VERSION_1_3,
                     PLACE(SHADER_INTEGER_DOT_PRODUCT_FEATURES, ShaderIntegerDotProductFeatures,
                           shaderIntegerDotProduct),
                     IN_1_3(shaderIntegerDotProduct)},
    [ATOMIC_FLOAT32] = {"AtomicFloat32AddEXT", "VK_EXT_shader_atomic_float",
                        .own = PLACE(SHADER_ATOMIC_FLOAT_FEATURES_EXT, ShaderAtomicFloatFeaturesEXT,
                                     shaderBufferFloat32AtomicAdd)},
    [ATOMIC_FLOAT16] = {"AtomicFloat16AddEXT", "VK_EXT_shader_atomic_float2",
                        .own = PLACE(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, ShaderAtomicFloat2FeaturesEXT,
                                     shaderBufferFloat16AtomicAdd)},
    [DEVICE_ADDRESS] = {NULL, "VK_KHR_buffer_device_address", VK_API_VERSION_1_2,
                        .own = PLACE(BUFFER_DEVICE_ADDRESS_FEATURES, BufferDeviceAddressFeatures,
                                     bufferDeviceAddress)},
    [SCALAR_LAYOUT] = {NULL, "VK_EXT_scalar_block_layout", VK_API_VERSION_1_2,
                       .own =
                           PLACE(SCALAR_BLOCK_LAYOUT_FEATURES, ScalarBlockLayoutFeatures, scalarBlockLayout)},
};

const own_extension own_extensions[OWN_EXTENSION_COUNT] = {
    {COOPERATIVE_VECTOR,
     {VK_NV_COOPERATIVE_VECTOR_EXTENSION_NAME, 4},
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_VECTOR_FEATURES_NV},
    {LONG_VECTOR,
     {VK_EXT_SHADER_LONG_VECTOR_EXTENSION_NAME, 1},
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_LONG_VECTOR_FEATURES_EXT},
    {REPLICATED_COMPOSITES,
     {VK_EXT_SHADER_REPLICATED_COMPOSITES_EXTENSION_NAME, 1},
     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_REPLICATED_COMPOSITES_FEATURES_EXT},
};

bool driver_has_extension(const abilities *a, const char *name)
{
    for (uint32_t i = 0; i < a->extension_count; i++)
        if (strcmp(a->extensions[i].extensionName, name) == 0)
            return true;
    return false;
}

static bool is_available(const abilities *a, const char *extension, uint32_t core_version)
{
    return !extension || (core_version && a->api_version >= core_version) ||
           driver_has_extension(a, extension);
}

static void ask_for_features(const layer_instance *instance, VkPhysicalDevice physical, copies *c,
                             abilities *a)
{
    VkPhysicalDeviceFeatures2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        const feature *f = &features[i];
        if (!is_available(a, f->extension, f->core_version) || chain_find(&all, f->own.type))
            continue;
        VkBaseOutStructure *link = copy_of(c, NULL, 1, structure_size(f->own.type));
        if (!link)
            return;
        *link = (VkBaseOutStructure){f->own.type, all.pNext};
        all.pNext = link;
    }
    instance->next.GetPhysicalDeviceFeatures2(physical, &all);
    for (size_t i = 0; i < FEATURE_COUNT; i++) {
        const char *structure = chain_find(&all, features[i].own.type);
        a->has[i] = structure && *(const VkBool32 *)(structure + features[i].own.offset);
    }
}

static void ask_for_properties(const layer_instance *instance, VkPhysicalDevice physical, abilities *a)
{
    VkPhysicalDeviceSubgroupProperties subgroup = {.sType =
                                                       VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES};
    VkPhysicalDeviceProperties2 all = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PROPERTIES_2,
                                       .pNext = &subgroup};
    VkPhysicalDeviceFloatControlsProperties controls = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES, .pNext = all.pNext};
    if (is_available(a, VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME, VK_API_VERSION_1_2))
        all.pNext = &controls;
    VkPhysicalDeviceShaderIntegerDotProductProperties dot = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_INTEGER_DOT_PRODUCT_PROPERTIES, .pNext = all.pNext};
    if (a->has[DOT_PRODUCT])
        all.pNext = &dot;
    instance->next.GetPhysicalDeviceProperties2(physical, &all);

    a->has_fast_dot_product = dot.integerDotProduct4x8BitPackedSignedAccelerated;
    a->has_f16_controls = controls.shaderRoundingModeRTEFloat16 && controls.shaderDenormPreserveFloat16;
    if (subgroup.supportedOperations & VK_SUBGROUP_FEATURE_ARITHMETIC_BIT)
        a->subgroup_stages = subgroup.supportedStages;
}

static VkShaderStageFlags stages_of(const abilities *a)
{
    VkShaderStageFlags stages = VK_SHADER_STAGE_ALL_GRAPHICS | VK_SHADER_STAGE_COMPUTE_BIT;
    if (driver_has_extension(a, VK_EXT_MESH_SHADER_EXTENSION_NAME))
        stages |= VK_SHADER_STAGE_TASK_BIT_EXT | VK_SHADER_STAGE_MESH_BIT_EXT;
    if (driver_has_extension(a, VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME))
        stages |= VK_SHADER_STAGE_RAYGEN_BIT_KHR | VK_SHADER_STAGE_ANY_HIT_BIT_KHR |
                  VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR | VK_SHADER_STAGE_MISS_BIT_KHR |
                  VK_SHADER_STAGE_INTERSECTION_BIT_KHR | VK_SHADER_STAGE_CALLABLE_BIT_KHR;
    return stages;
}

/* Every device with cooperative vectors must take f16 and s8 inputs, and convert matrices at device
 * addresses. */
static unsigned choose_extensions(const abilities *a, uint32_t device_version, bool is_forced)
{
    if (!is_forced && driver_has_extension(a, VK_NV_COOPERATIVE_VECTOR_EXTENSION_NAME))
        return 0;
    unsigned offered = REPLICATED_COMPOSITES;
    if (a->has[MEMORY_MODEL] && a->has[DEVICE_SCOPE] && a->has[FLOAT16] && a->has[INT8] &&
        a->has[DEVICE_ADDRESS])
        offered |= COOPERATIVE_VECTOR;
    if (device_version >= VK_API_VERSION_1_2 && a->has[SCALAR_LAYOUT])
        offered |= LONG_VECTOR;
    for (size_t i = 0; i < OWN_EXTENSION_COUNT && !is_forced; i++)
        if (driver_has_extension(a, own_extensions[i].properties.extensionName))
            offered &= ~(unsigned)own_extensions[i].bit;
    return offered;
}

abilities abilities_of(const layer_instance *instance, VkPhysicalDevice physical, copies *c)
{
    abilities a = {0};
    instance->next.EnumerateDeviceExtensionProperties(physical, NULL, &a.extension_count, NULL);
    a.extensions = copy_of(c, NULL, a.extension_count + OWN_EXTENSION_COUNT, sizeof *a.extensions);
    if (!a.extensions)
        return (abilities){0};
    instance->next.EnumerateDeviceExtensionProperties(physical, NULL, &a.extension_count, a.extensions);
    VkPhysicalDeviceProperties properties;
    instance->next.GetPhysicalDeviceProperties(physical, &properties);
    a.api_version =
        properties.apiVersion < instance->api_version ? properties.apiVersion : instance->api_version;
    if (a.api_version < VK_API_VERSION_1_1)
        return a;
    a.is_cpu = properties.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU;
    a.stages = stages_of(&a);
    ask_for_features(instance, physical, c, &a);
    ask_for_properties(instance, physical, &a);
    a.offered =
        c->is_out_of_memory ? 0 : choose_extensions(&a, properties.apiVersion, instance->settings.force);
    return a;
}

/* What the application learns of a physical device. */
#include "abilities.h"
#include "lowering.h"

#include <string.h>

enum { MOST_COMPONENTS = 4096, MOST_HIDDEN = 3 };

/* How many of `available` items to write, by Vulkan's rule for two calls. */
static VkResult fit_count(uint32_t available, uint32_t *count, const void *items)
{
    if (items && *count < available)
        return VK_INCOMPLETE;
    *count = available;
    return VK_SUCCESS;
}

VkResult layer_EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                  uint32_t *count, VkExtensionProperties *properties)
{
    const layer_instance *instance = instance_of(physical);
    if (layer && *layer && strcmp(layer, LAYER_NAME) != 0)
        return instance->next.EnumerateDeviceExtensionProperties(physical, layer, count, properties);
    copies c = {0};
    abilities a = abilities_of(instance, physical, &c);
    if (layer && *layer)
        a.extension_count = 0;
    for (size_t i = 0; i < OWN_EXTENSION_COUNT; i++)
        if (a.offered & own_extensions[i].bit &&
            !driver_has_extension(&a, own_extensions[i].properties.extensionName))
            a.extensions[a.extension_count++] = own_extensions[i].properties;
    VkResult result =
        c.is_out_of_memory ? VK_ERROR_OUT_OF_HOST_MEMORY : fit_count(a.extension_count, count, properties);
    if (result >= 0 && properties && a.extensions)
        memcpy(properties, a.extensions, *count * sizeof *properties);
    copies_free(&c);
    return result;
}

/* Structures that are taken out of a chain while the driver fills the others. */
typedef struct {
    VkBaseOutStructure *before[MOST_HIDDEN], *taken[MOST_HIDDEN];
    size_t count;
} hidden_structures;

static void *hide(hidden_structures *hidden, void *owner, VkStructureType type)
{
    VkBaseOutStructure *before = owner;
    while (before->pNext && before->pNext->sType != type)
        before = before->pNext;
    VkBaseOutStructure *taken = before->pNext;
    if (taken) {
        before->pNext = taken->pNext;
        hidden->before[hidden->count] = before;
        hidden->taken[hidden->count++] = taken;
    }
    return taken;
}

static void put_back(hidden_structures *hidden)
{
    for (; hidden->count; hidden->count--)
        hidden->before[hidden->count - 1]->pNext = hidden->taken[hidden->count - 1];
}

static abilities look_at(VkPhysicalDevice physical)
{
    copies c = {0};
    abilities a = abilities_of(instance_of(physical), physical, &c);
    copies_free(&c);
    a.extensions = NULL;
    a.extension_count = 0;
    return a;
}

void layer_GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *all)
{
    unsigned offered = look_at(physical).offered;
    hidden_structures hidden = {0};
    for (size_t i = 0; i < OWN_EXTENSION_COUNT; i++) {
        const own_extension *extension = &own_extensions[i];
        VkBaseOutStructure *own =
            offered & extension->bit ? hide(&hidden, all, extension->features_type) : NULL;
        if (!own)
            continue;
        /* The members follow the header, and each is a feature that the layer has. */
        VkBool32 *members = (VkBool32 *)(own + 1);
        for (int k = 0; k < (extension->bit == COOPERATIVE_VECTOR ? 2 : 1); k++)
            members[k] = VK_TRUE;
    }
    instance_of(physical)->next.GetPhysicalDeviceFeatures2(physical, all);
    put_back(&hidden);
}

void layer_GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *all)
{
    const layer_instance *instance = instance_of(physical);
    abilities a = look_at(physical);
    hidden_structures hidden = {0};
    VkPhysicalDeviceCooperativeVectorPropertiesNV *cooperative =
        a.offered & COOPERATIVE_VECTOR
            ? hide(&hidden, all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_VECTOR_PROPERTIES_NV)
            : NULL;
    VkPhysicalDeviceShaderLongVectorPropertiesEXT *long_vector =
        a.offered & LONG_VECTOR
            ? hide(&hidden, all, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_LONG_VECTOR_PROPERTIES_EXT)
            : NULL;
    instance->next.GetPhysicalDeviceProperties2(physical, all);
    put_back(&hidden);

    if (cooperative) {
        cooperative->cooperativeVectorSupportedStages = a.stages;
        cooperative->cooperativeVectorTrainingFloat16Accumulation = VK_TRUE;
        cooperative->cooperativeVectorTrainingFloat32Accumulation = VK_TRUE;
        cooperative->maxCooperativeVectorComponents = MOST_COMPONENTS;
    }
    if (long_vector)
        long_vector->maxVectorComponents = MOST_COMPONENTS;
    VkPhysicalDeviceShaderObjectPropertiesEXT *objects =
        (void *)chain_find(all->pNext, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_OBJECT_PROPERTIES_EXT);
    if (objects && a.offered)
        mix_in_lowering(&instance->settings, objects->shaderBinaryUUID, VK_UUID_SIZE);
}

#define F16 VK_COMPONENT_TYPE_FLOAT16_KHR
#define F32 VK_COMPONENT_TYPE_FLOAT32_KHR
#define E4M3 VK_COMPONENT_TYPE_FLOAT_E4M3_NV
#define E5M2 VK_COMPONENT_TYPE_FLOAT_E5M2_NV
#define S8 VK_COMPONENT_TYPE_SINT8_KHR
#define U8 VK_COMPONENT_TYPE_UINT8_KHR
#define S32 VK_COMPONENT_TYPE_SINT32_KHR
#define U32 VK_COMPONENT_TYPE_UINT32_KHR
#define S8_PACKED VK_COMPONENT_TYPE_SINT8_PACKED_NV
#define U8_PACKED VK_COMPONENT_TYPE_UINT8_PACKED_NV

/* The input, its interpretation, the matrix, and the bias and result. Vulkan requires the first six. */
static const VkComponentTypeKHR combinations[][4] = {
    {F16, F16, F16, F16},   {U32, S8_PACKED, S8, S32}, {S8, S8, S8, S32},         {F32, S8, S8, S32},
    {F16, E4M3, E4M3, F16}, {F16, E5M2, E5M2, F16},    {F32, F32, F32, F32},      {F16, F16, F16, F32},
    {F32, F16, F16, F32},   {S32, S8, S8, S32},        {U32, U8_PACKED, U8, U32}, {U8, U8, U8, U32},
    {U8, U8, U8, S32},
};

VkResult layer_GetPhysicalDeviceCooperativeVectorPropertiesNV(VkPhysicalDevice physical, uint32_t *count,
                                                              VkCooperativeVectorPropertiesNV *properties)
{
    copies c = {0};
    const layer_instance *instance = instance_of(physical);
    abilities a = abilities_of(instance, physical, &c);
    bool is_native = !(a.offered & COOPERATIVE_VECTOR) &&
                     driver_has_extension(&a, VK_NV_COOPERATIVE_VECTOR_EXTENSION_NAME);
    copies_free(&c);
    if (is_native)
        return instance->next.GetPhysicalDeviceCooperativeVectorPropertiesNV(physical, count, properties);

    VkResult result =
        fit_count(a.offered & COOPERATIVE_VECTOR ? COUNT_OF(combinations) : 0, count, properties);
    for (uint32_t i = 0; properties && i < *count && i < COUNT_OF(combinations); i++) {
        properties[i].inputType = combinations[i][0];
        properties[i].inputInterpretation = combinations[i][1];
        properties[i].matrixInterpretation = combinations[i][2];
        properties[i].biasInterpretation = properties[i].resultType = combinations[i][3];
        properties[i].transpose = VK_TRUE;
    }
    return result;
}

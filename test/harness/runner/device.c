#include "runner.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FEATURES(type, name) VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_##type, sizeof(VkPhysicalDevice##name)

/* Everything that a shader can need, each enabled where the device has it. */
static const struct {
    const char *extension; /* Null for the core. */
    VkStructureType type;
    size_t size; /* Zero where the extension has no features. */
} wanted[] = {
    {NULL, FEATURES(VULKAN_1_1_FEATURES, Vulkan11Features)},
    {NULL, FEATURES(VULKAN_1_2_FEATURES, Vulkan12Features)},
    {NULL, FEATURES(VULKAN_1_3_FEATURES, Vulkan13Features)},
    {"VK_EXT_shader_atomic_float", FEATURES(SHADER_ATOMIC_FLOAT_FEATURES_EXT, ShaderAtomicFloatFeaturesEXT)},
    {"VK_EXT_shader_atomic_float2",
     FEATURES(SHADER_ATOMIC_FLOAT_2_FEATURES_EXT, ShaderAtomicFloat2FeaturesEXT)},
    {"VK_EXT_shader_image_atomic_int64",
     FEATURES(SHADER_IMAGE_ATOMIC_INT64_FEATURES_EXT, ShaderImageAtomicInt64FeaturesEXT)},
    {"VK_EXT_shader_replicated_composites",
     FEATURES(SHADER_REPLICATED_COMPOSITES_FEATURES_EXT, ShaderReplicatedCompositesFeaturesEXT)},
    {"VK_KHR_compute_shader_derivatives",
     FEATURES(COMPUTE_SHADER_DERIVATIVES_FEATURES_KHR, ComputeShaderDerivativesFeaturesKHR)},
    {"VK_KHR_cooperative_matrix", FEATURES(COOPERATIVE_MATRIX_FEATURES_KHR, CooperativeMatrixFeaturesKHR)},
    /* Without it, the remainder of a negative number is undefined. */
    {"VK_KHR_maintenance8", FEATURES(MAINTENANCE_8_FEATURES_KHR, Maintenance8FeaturesKHR)},
    {"VK_KHR_pipeline_executable_properties",
     FEATURES(PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, PipelineExecutablePropertiesFeaturesKHR)},
    {"VK_KHR_deferred_host_operations", 0, 0},
    {"VK_KHR_acceleration_structure",
     FEATURES(ACCELERATION_STRUCTURE_FEATURES_KHR, AccelerationStructureFeaturesKHR)},
    {"VK_KHR_ray_query", FEATURES(RAY_QUERY_FEATURES_KHR, RayQueryFeaturesKHR)},
    {"VK_KHR_shader_clock", FEATURES(SHADER_CLOCK_FEATURES_KHR, ShaderClockFeaturesKHR)},
    {"VK_KHR_shader_expect_assume",
     FEATURES(SHADER_EXPECT_ASSUME_FEATURES_KHR, ShaderExpectAssumeFeaturesKHR)},
    {"VK_KHR_shader_float_controls2",
     FEATURES(SHADER_FLOAT_CONTROLS_2_FEATURES_KHR, ShaderFloatControls2FeaturesKHR)},
    {"VK_KHR_shader_maximal_reconvergence",
     FEATURES(SHADER_MAXIMAL_RECONVERGENCE_FEATURES_KHR, ShaderMaximalReconvergenceFeaturesKHR)},
    {"VK_KHR_shader_quad_control", FEATURES(SHADER_QUAD_CONTROL_FEATURES_KHR, ShaderQuadControlFeaturesKHR)},
    {"VK_KHR_shader_relaxed_extended_instruction",
     FEATURES(SHADER_RELAXED_EXTENDED_INSTRUCTION_FEATURES_KHR, ShaderRelaxedExtendedInstructionFeaturesKHR)},
    {"VK_KHR_shader_subgroup_rotate",
     FEATURES(SHADER_SUBGROUP_ROTATE_FEATURES_KHR, ShaderSubgroupRotateFeaturesKHR)},
    {"VK_KHR_workgroup_memory_explicit_layout",
     FEATURES(WORKGROUP_MEMORY_EXPLICIT_LAYOUT_FEATURES_KHR, WorkgroupMemoryExplicitLayoutFeaturesKHR)},
    {"VK_NV_cooperative_vector", FEATURES(COOPERATIVE_VECTOR_FEATURES_NV, CooperativeVectorFeaturesNV)},
    {"VK_NV_shader_atomic_float16_vector",
     FEATURES(SHADER_ATOMIC_FLOAT16_VECTOR_FEATURES_NV, ShaderAtomicFloat16VectorFeaturesNV)},
    {"VK_GOOGLE_decorate_string", 0, 0},
    {"VK_GOOGLE_hlsl_functionality1", 0, 0},
    {"VK_GOOGLE_user_type", 0, 0},
};
enum { WANTED_COUNT = sizeof wanted / sizeof *wanted };

static bool has_extension(VkPhysicalDevice physical, const char *name)
{
    uint32_t count = 0;
    CHECK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, NULL));
    VkExtensionProperties *all = allocate(count, sizeof *all);
    CHECK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, all));
    bool found = false;
    for (uint32_t i = 0; i < count; i++)
        found |= !strcmp(all[i].extensionName, name);
    free(all);
    return found;
}

static uint32_t find_queue_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = 16;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    const VkQueueFlags both = VK_QUEUE_GRAPHICS_BIT | VK_QUEUE_COMPUTE_BIT;
    for (uint32_t i = 0; i < count; i++)
        if ((families[i].queueFlags & both) == both)
            return i;
    fail("the device has no queue for both graphics and compute", 0);
}

/* Replies with the names of the extensions that it enabled. */
static void create_device(gpu *g, uint32_t family, bool is_robust)
{
    const char *extensions[WANTED_COUNT];
    uint32_t extension_count = 0;
    VkPhysicalDeviceFeatures2 features = {.sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2};
    for (size_t i = 0; i < WANTED_COUNT; i++) {
        if (wanted[i].extension && !has_extension(g->physical, wanted[i].extension))
            continue;
        if (wanted[i].extension)
            extensions[extension_count++] = wanted[i].extension;
        if (wanted[i].size) {
            VkBaseOutStructure *link = allocate(1, wanted[i].size);
            *link = (VkBaseOutStructure){wanted[i].type, features.pNext};
            features.pNext = link;
        }
    }
    vkGetPhysicalDeviceFeatures2(g->physical, &features);
    features.features.robustBufferAccess = is_robust;

    float priority = 1;
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueFamilyIndex = family,
                                     .queueCount = 1,
                                     .pQueuePriorities = &priority};
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = extension_count,
                               .ppEnabledExtensionNames = extensions};
    CHECK(vkCreateDevice(g->physical, &info, NULL, &g->device));
    for (VkBaseOutStructure *link = features.pNext, *next; link; link = next) {
        next = link->pNext;
        free(link);
    }
    put_number(extension_count);
    for (uint32_t i = 0; i < extension_count; i++)
        put_blob(extensions[i], strlen(extensions[i]));
}

/* Opens the loader's first device, and replies with its name and extensions. */
void open_device(gpu *g, bool is_robust)
{
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo instance = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                     .pApplicationInfo = &application};
    CHECK(vkCreateInstance(&instance, NULL, &g->instance));
    uint32_t count = 1;
    if (vkEnumeratePhysicalDevices(g->instance, &count, &g->physical) < 0 || !count)
        fail("no Vulkan device", 0);
    VkPhysicalDeviceProperties properties;
    vkGetPhysicalDeviceProperties(g->physical, &properties);
    if (properties.apiVersion < VK_API_VERSION_1_3)
        fail("the device is older than Vulkan 1.3", 0);
    put_blob(properties.deviceName, strlen(properties.deviceName));

    uint32_t family = find_queue_family(g->physical);
    create_device(g, family, is_robust);
    vkGetDeviceQueue(g->device, family, 0, &g->queue);
    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO,
                                    .queueFamilyIndex = family};
    CHECK(vkCreateCommandPool(g->device, &pool, NULL, &g->pool));
    VkCommandBufferAllocateInfo commands = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                            .commandPool = g->pool,
                                            .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(g->device, &commands, &g->commands));
}

void close_device(gpu *g)
{
    vkDestroyCommandPool(g->device, g->pool, NULL);
    vkDestroyDevice(g->device, NULL);
    vkDestroyInstance(g->instance, NULL);
}

uint64_t now_ns(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (uint64_t)t.tv_sec * 1000000000u + (uint64_t)t.tv_nsec;
}

void begin_commands(gpu *g)
{
    VkCommandBufferBeginInfo info = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    CHECK(vkBeginCommandBuffer(g->commands, &info));
}

uint64_t submit_commands(gpu *g)
{
    VkMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER,
                               .srcAccessMask = VK_ACCESS_MEMORY_WRITE_BIT,
                               .dstAccessMask = VK_ACCESS_MEMORY_READ_BIT | VK_ACCESS_MEMORY_WRITE_BIT};
    vkCmdPipelineBarrier(g->commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1, &barrier, 0,
                         NULL, 0, NULL);
    CHECK(vkEndCommandBuffer(g->commands));
    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &g->commands};
    uint64_t start = now_ns();
    CHECK(vkQueueSubmit(g->queue, 1, &submit, VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(g->queue));
    uint64_t taken = now_ns() - start;
    CHECK(vkResetCommandPool(g->device, g->pool, 0));
    return taken;
}

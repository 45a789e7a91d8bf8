/* An application that enables as little as it can, and makes compute pipelines in every way.
 *
 * Usage: layer-client GOOD.spv BAD.spv VERTEX.spv [break-rules]. All have cooperative vectors and no
 * bindings, and the second has no lowered form. The first stores twice its specialization constant 0 at the
 * address in its push constants. */
#include <assert.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <vulkan/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name
#define CHECK(call) assert((call) == VK_SUCCESS)
#define DEVICE_COMMAND(a, name) ((PFN_##name)vkGetDeviceProcAddr((a)->device, #name))

enum { THREADS = 3, MOST_WORDS = 4096 };
enum { SOURCE = 16, TARGET = 32, CONDITION = 48 }; /* Among the floats of the buffer. */

static uint32_t words[3][MOST_WORDS];
static VkShaderModuleCreateInfo good, bad, vertex;
static bool breaks_rules;
static const VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(VkDeviceAddress)};

typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    VkPipelineLayout layout;
    VkCommandPool pool;
    VkBuffer buffer;
    VkDeviceMemory memory;
    VkDeviceAddress address;
    float *result;
    float value;
    VkSpecializationInfo values;
} application;

static void open_device(application *a)
{
    const char *sums = "f16";
    const char *layer = "VK_LAYER_SPVL_cooperative_vector";
    VkLayerSettingEXT settings[] = {
        {layer, "sums", VK_LAYER_SETTING_TYPE_STRING_EXT, 1, &sums},
        {layer, "matrix_format", VK_LAYER_SETTING_TYPE_UINT32_EXT, 1, &(uint32_t){2}},
    };
    VkInstanceCreateInfo instance = {
        TYPE(INSTANCE_CREATE_INFO),
        .pNext = &(VkLayerSettingsCreateInfoEXT){TYPE(LAYER_SETTINGS_CREATE_INFO_EXT), .settingCount = 2,
                                                 .pSettings = settings},
        .pApplicationInfo = &(VkApplicationInfo){TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3}};
    CHECK(vkCreateInstance(&instance, NULL, &a->instance));
    assert(vkGetInstanceProcAddr(a->instance, "vkCmdConvertCooperativeVectorMatrixNV"));
    assert(vkEnumeratePhysicalDevices(a->instance, &(uint32_t){1}, &a->physical) >= 0);

    const char *extensions[] = {"VK_NV_cooperative_vector",
                                "VK_KHR_maintenance5",
                                "VK_EXT_shader_object",
                                "VK_KHR_pipeline_library",
                                "VK_EXT_graphics_pipeline_library",
                                "VK_EXT_conditional_rendering"};
    VkPhysicalDeviceVulkan12Features core = {TYPE(PHYSICAL_DEVICE_VULKAN_1_2_FEATURES),
                                             .bufferDeviceAddress = VK_TRUE};
    VkPhysicalDeviceCooperativeVectorFeaturesNV vectors = {
        TYPE(PHYSICAL_DEVICE_COOPERATIVE_VECTOR_FEATURES_NV), &core, .cooperativeVector = VK_TRUE};
    VkPhysicalDeviceMaintenance5Features inlined = {TYPE(PHYSICAL_DEVICE_MAINTENANCE_5_FEATURES), &vectors,
                                                    VK_TRUE};
    VkPhysicalDeviceShaderObjectFeaturesEXT objects = {TYPE(PHYSICAL_DEVICE_SHADER_OBJECT_FEATURES_EXT),
                                                       &inlined, VK_TRUE};
    VkPhysicalDeviceGraphicsPipelineLibraryFeaturesEXT libraries = {
        TYPE(PHYSICAL_DEVICE_GRAPHICS_PIPELINE_LIBRARY_FEATURES_EXT), &objects, VK_TRUE};
    VkPhysicalDeviceConditionalRenderingFeaturesEXT conditions = {
        TYPE(PHYSICAL_DEVICE_CONDITIONAL_RENDERING_FEATURES_EXT), &libraries, VK_TRUE};
    VkPhysicalDeviceVulkan13Features later = {TYPE(PHYSICAL_DEVICE_VULKAN_1_3_FEATURES), &conditions,
                                              .dynamicRendering = VK_TRUE, .maintenance4 = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {TYPE(DEVICE_QUEUE_CREATE_INFO), .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    VkDeviceCreateInfo device = {TYPE(DEVICE_CREATE_INFO),
                                 &later,
                                 .queueCreateInfoCount = 1,
                                 .pQueueCreateInfos = &queue,
                                 .enabledExtensionCount = sizeof extensions / sizeof *extensions,
                                 .ppEnabledExtensionNames = extensions};
    CHECK(vkCreateDevice(a->physical, &device, NULL, &a->device));
    assert(inlined.pNext == &vectors && !core.vulkanMemoryModel);
}

static uint32_t coherent_memory_type(const application *a)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(a->physical, &memory);
    uint32_t type = 0;
    while (!(memory.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        type++; /* Every device has one. */
    return type;
}

static void create_resources(application *a)
{
    VkPipelineLayoutCreateInfo layout = {TYPE(PIPELINE_LAYOUT_CREATE_INFO), .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &range};
    CHECK(vkCreatePipelineLayout(a->device, &layout, NULL, &a->layout));
    VkBufferCreateInfo buffer = {TYPE(BUFFER_CREATE_INFO), .size = 256,
                                 .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT |
                                          VK_BUFFER_USAGE_CONDITIONAL_RENDERING_BIT_EXT};
    CHECK(vkCreateBuffer(a->device, &buffer, NULL, &a->buffer));
    VkMemoryAllocateFlagsInfo flags = {TYPE(MEMORY_ALLOCATE_FLAGS_INFO),
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo memory = {TYPE(MEMORY_ALLOCATE_INFO), &flags, 256, coherent_memory_type(a)};
    CHECK(vkAllocateMemory(a->device, &memory, NULL, &a->memory));
    CHECK(vkBindBufferMemory(a->device, a->buffer, a->memory, 0));
    CHECK(vkMapMemory(a->device, a->memory, 0, VK_WHOLE_SIZE, 0, (void **)&a->result));
    a->address = vkGetBufferDeviceAddress(
        a->device, &(VkBufferDeviceAddressInfo){TYPE(BUFFER_DEVICE_ADDRESS_INFO), .buffer = a->buffer});
}

static VkCommandBuffer begin_commands(application *a)
{
    CHECK(vkCreateCommandPool(a->device, &(VkCommandPoolCreateInfo){TYPE(COMMAND_POOL_CREATE_INFO)}, NULL,
                              &a->pool));
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo one = {TYPE(COMMAND_BUFFER_ALLOCATE_INFO), .commandPool = a->pool,
                                       .commandBufferCount = 1};
    CHECK(vkAllocateCommandBuffers(a->device, &one, &commands));
    CHECK(vkBeginCommandBuffer(commands, &(VkCommandBufferBeginInfo){TYPE(COMMAND_BUFFER_BEGIN_INFO)}));
    vkCmdPushConstants(commands, a->layout, range.stageFlags, 0, range.size, &a->address);
    return commands;
}

/* Ends them with a dispatch, and returns what that stores, or 0. */
static float dispatch(application *a, VkCommandBuffer commands, bool ends_condition)
{
    vkCmdDispatch(commands, 1, 1, 1);
    if (ends_condition)
        DEVICE_COMMAND(a, vkCmdEndConditionalRenderingEXT)(commands);
    CHECK(vkEndCommandBuffer(commands));
    VkQueue queue;
    vkGetDeviceQueue(a->device, 0, 0, &queue);
    *a->result = 0;
    CHECK(vkQueueSubmit(
        queue, 1, &(VkSubmitInfo){TYPE(SUBMIT_INFO), .commandBufferCount = 1, .pCommandBuffers = &commands},
        VK_NULL_HANDLE));
    CHECK(vkQueueWaitIdle(queue));
    vkDestroyCommandPool(a->device, a->pool, NULL);
    return *a->result;
}

static void check_pipeline(application *a, VkPipeline pipeline)
{
    VkCommandBuffer commands = begin_commands(a);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    assert(dispatch(a, commands, false) == 2 * a->value);
    vkDestroyPipeline(a->device, pipeline, NULL);
}

/* Copies the float at SOURCE to TARGET, as a matrix. */
static void record_conversion(application *a, VkCommandBuffer commands)
{
    a->result[SOURCE] = 7;
    a->result[TARGET] = 0;
    VkConvertCooperativeVectorMatrixInfoNV info = {
        TYPE(CONVERT_COOPERATIVE_VECTOR_MATRIX_INFO_NV),
        .srcSize = sizeof(float),
        .srcData.deviceAddress = a->address + SOURCE * sizeof(float),
        .pDstSize = &(size_t){sizeof(float)},
        .dstData.deviceAddress = a->address + TARGET * sizeof(float),
        .srcComponentType = VK_COMPONENT_TYPE_FLOAT32_KHR,
        .dstComponentType = VK_COMPONENT_TYPE_FLOAT32_KHR,
        .numRows = 1,
        .numColumns = 1,
        .srcStride = 16,
        .dstStride = 16};
    DEVICE_COMMAND(a, vkCmdConvertCooperativeVectorMatrixNV)(commands, 1, &info);
}

static VkComputePipelineCreateInfo pipeline_of(const application *a, const VkShaderModuleCreateInfo *inlined,
                                               VkShaderModule module)
{
    return (VkComputePipelineCreateInfo){TYPE(COMPUTE_PIPELINE_CREATE_INFO),
                                         .stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO), inlined, 0,
                                                   VK_SHADER_STAGE_COMPUTE_BIT, module, "main", &a->values},
                                         .layout = a->layout};
}

static void test_a_bad_shader_fails_only_its_own_pipeline(application *a)
{
    VkShaderModule module;
    CHECK(vkCreateShaderModule(a->device, &good, NULL, &module));
    VkComputePipelineCreateInfo infos[] = {pipeline_of(a, NULL, module), pipeline_of(a, &bad, VK_NULL_HANDLE),
                                           pipeline_of(a, &good, VK_NULL_HANDLE)};
    VkPipeline pipelines[3];
    assert(vkCreateComputePipelines(a->device, VK_NULL_HANDLE, 3, infos, NULL, pipelines) ==
           VK_ERROR_UNKNOWN);
    vkDestroyShaderModule(a->device, module, NULL);
    assert(pipelines[0] && !pipelines[1] && pipelines[2]);
    check_pipeline(a, pipelines[0]);
    check_pipeline(a, pipelines[2]);
}

static void test_a_shader_object_with_another_value_outlasts_a_conversion(application *a)
{
    a->value++;
    VkShaderCreateInfoEXT info = {TYPE(SHADER_CREATE_INFO_EXT),
                                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                                  .codeType = VK_SHADER_CODE_TYPE_SPIRV_EXT,
                                  .codeSize = good.codeSize,
                                  .pCode = good.pCode,
                                  .pName = "main",
                                  .pushConstantRangeCount = 1,
                                  .pPushConstantRanges = &range,
                                  .pSpecializationInfo = &a->values};
    VkShaderEXT shader;
    CHECK(DEVICE_COMMAND(a, vkCreateShadersEXT)(a->device, 1, &info, NULL, &shader));
    VkCommandBuffer commands = begin_commands(a);
    DEVICE_COMMAND(a, vkCmdBindShadersEXT)(commands, 1, &info.stage, &shader);
    record_conversion(a, commands);
    assert(dispatch(a, commands, false) == 2 * a->value);
    DEVICE_COMMAND(a, vkDestroyShaderEXT)(a->device, shader, NULL);
}

static void test_a_false_condition_skips_a_dispatch_but_no_conversion(application *a)
{
    VkComputePipelineCreateInfo info = pipeline_of(a, &good, VK_NULL_HANDLE);
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(a->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    a->result[CONDITION] = 0;
    VkConditionalRenderingBeginInfoEXT condition = {TYPE(CONDITIONAL_RENDERING_BEGIN_INFO_EXT),
                                                    .buffer = a->buffer, .offset = CONDITION * sizeof(float)};
    VkCommandBuffer commands = begin_commands(a);
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    DEVICE_COMMAND(a, vkCmdBeginConditionalRenderingEXT)(commands, &condition);
    record_conversion(a, commands);
    assert(dispatch(a, commands, true) == 0 && a->result[TARGET] == a->result[SOURCE]);
    vkDestroyPipeline(a->device, pipeline, NULL);
}

/* The validation layers below would refuse the stand-in, and the driver the original. */
static void test_a_pipeline_library(application *a)
{
    VkPipelineShaderStageCreateInfo stage = {TYPE(PIPELINE_SHADER_STAGE_CREATE_INFO),
                                             .stage = VK_SHADER_STAGE_VERTEX_BIT, .pName = "main"};
    CHECK(vkCreateShaderModule(a->device, &vertex, NULL, &stage.module));
    VkGraphicsPipelineLibraryCreateInfoEXT part = {
        TYPE(GRAPHICS_PIPELINE_LIBRARY_CREATE_INFO_EXT),
        .flags = VK_GRAPHICS_PIPELINE_LIBRARY_PRE_RASTERIZATION_SHADERS_BIT_EXT};
    VkPipelineRasterizationStateCreateInfo discard = {TYPE(PIPELINE_RASTERIZATION_STATE_CREATE_INFO),
                                                      .rasterizerDiscardEnable = VK_TRUE, .lineWidth = 1};
    VkGraphicsPipelineCreateInfo info = {TYPE(GRAPHICS_PIPELINE_CREATE_INFO),
                                         &part,
                                         VK_PIPELINE_CREATE_LIBRARY_BIT_KHR,
                                         1,
                                         &stage,
                                         .pRasterizationState = &discard,
                                         .layout = a->layout};
    VkPipeline library;
    CHECK(vkCreateGraphicsPipelines(a->device, VK_NULL_HANDLE, 1, &info, NULL, &library));
    vkDestroyPipeline(a->device, library, NULL);
    vkDestroyShaderModule(a->device, stage.module, NULL);
}

/* Against the rules, but drivers take it, and so NVIDIA's own benchmark does it. */
static void test_a_create_info_with_the_wrong_type(application *a)
{
    VkComputePipelineCreateInfo info = pipeline_of(a, &good, VK_NULL_HANDLE);
    info.sType = VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO;
    VkPipeline pipeline;
    CHECK(vkCreateComputePipelines(a->device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));
    check_pipeline(a, pipeline);
}

static void *run_application(void *unused)
{
    static const VkSpecializationMapEntry entry = {0, 0, sizeof(float)};
    application a = {.value = 5, .values = {1, &entry, sizeof(float), &a.value}};
    open_device(&a);
    create_resources(&a);
    test_a_bad_shader_fails_only_its_own_pipeline(&a);
    test_a_shader_object_with_another_value_outlasts_a_conversion(&a);
    test_a_false_condition_skips_a_dispatch_but_no_conversion(&a);
    test_a_pipeline_library(&a);
    if (breaks_rules)
        test_a_create_info_with_the_wrong_type(&a);
    vkDestroyBuffer(a.device, a.buffer, NULL);
    vkFreeMemory(a.device, a.memory, NULL);
    vkDestroyPipelineLayout(a.device, a.layout, NULL);
    vkDestroyDevice(a.device, NULL);
    vkDestroyInstance(a.instance, NULL);
    return unused;
}

static VkShaderModuleCreateInfo read_module(const char *path, uint32_t *code)
{
    FILE *file = fopen(path, "rb");
    assert(file);
    size_t size = fread(code, 1, sizeof *words, file);
    fclose(file);
    return (VkShaderModuleCreateInfo){TYPE(SHADER_MODULE_CREATE_INFO), .codeSize = size, .pCode = code};
}

int main(int count, char **arguments)
{
    assert(count >= 4);
    breaks_rules = count > 4;
    good = read_module(arguments[1], words[0]);
    bad = read_module(arguments[2], words[1]);
    vertex = read_module(arguments[3], words[2]);
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        assert(pthread_create(&threads[i], NULL, run_application, NULL) == 0);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    return EXIT_SUCCESS;
}

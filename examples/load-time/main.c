/* Ships one shader for every device: it is lowered as it loads, and only where the device lacks
 * VK_NV_cooperative_vector. load_shader is the part to copy; the rest squares eight numbers with it. */
#include <spv-legalize.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { COUNT = 8 };

static void require(bool ok, const char *what)
{
    if (!ok) {
        fprintf(stderr, "load-time: failed: %s\n", what);
        exit(1);
    }
}

#define VK(call) require((call) == VK_SUCCESS, #call)

static VkShaderModule create_module(VkDevice device, const uint32_t *words, size_t count)
{
    VkShaderModuleCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, .codeSize = count * 4, .pCode = words};
    VkShaderModule module;
    VK(vkCreateShaderModule(device, &info, NULL, &module));
    return module;
}

static VkShaderModule load_shader(VkDevice device, bool native, const uint32_t *words, size_t count)
{
    if (native)
        return create_module(device, words, count);

    spvl_options *options = spvl_options_create();
    require(options && spvl_options_set(options, "target-env", "vulkan1.3") == SPVL_OK, "setting options");
    spvl_result *result;
    if (spvl_legalize(options, words, count * 4, &result) != SPVL_OK)
        require(false, spvl_result_diagnostic(result, 0)->message);
    VkShaderModule module = create_module(device, spvl_result_words(result), spvl_result_word_count(result));
    spvl_result_destroy(result);
    spvl_options_destroy(options);
    return module;
}

static bool has_cooperative_vectors(VkPhysicalDevice physical)
{
    static VkExtensionProperties extensions[1024];
    uint32_t count = 1024;
    VK(vkEnumerateDeviceExtensionProperties(physical, NULL, &count, extensions));
    for (uint32_t i = 0; i < count; i++)
        if (!strcmp(extensions[i].extensionName, VK_NV_COOPERATIVE_VECTOR_EXTENSION_NAME))
            return true;
    return false;
}

static VkDevice create_device(VkPhysicalDevice physical, bool native)
{
    VkPhysicalDeviceCooperativeVectorFeaturesNV vectors = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_VECTOR_FEATURES_NV,
        .cooperativeVector = VK_TRUE};
    VkPhysicalDeviceVulkan12Features features = {.sType =
                                                     VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                                                 .pNext = native ? &vectors : NULL,
                                                 .bufferDeviceAddress = VK_TRUE,
                                                 .vulkanMemoryModel = VK_TRUE};
    VkDeviceQueueCreateInfo queue = {.sType = VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                     .queueCount = 1,
                                     .pQueuePriorities = &(float){1}};
    const char *extension = VK_NV_COOPERATIVE_VECTOR_EXTENSION_NAME;
    VkDeviceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                               .pNext = &features,
                               .queueCreateInfoCount = 1,
                               .pQueueCreateInfos = &queue,
                               .enabledExtensionCount = native,
                               .ppEnabledExtensionNames = &extension};
    VkDevice device;
    VK(vkCreateDevice(physical, &info, NULL, &device));
    return device;
}

static float *create_values(VkPhysicalDevice physical, VkDevice device, VkDeviceAddress *address)
{
    VkBufferCreateInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
                               .size = COUNT * sizeof(float),
                               .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    VkBufferDeviceAddressInfo of = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO};
    VK(vkCreateBuffer(device, &info, NULL, &of.buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(device, of.buffer, &needs);
    VkPhysicalDeviceMemoryProperties kinds;
    vkGetPhysicalDeviceMemoryProperties(physical, &kinds);
    uint32_t type = 0;
    while (!(needs.memoryTypeBits >> type & 1) ||
           !(kinds.memoryTypes[type].propertyFlags & VK_MEMORY_PROPERTY_HOST_COHERENT_BIT))
        type++;

    VkMemoryAllocateFlagsInfo flags = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo allocation = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size, type};
    VkDeviceMemory memory;
    void *values;
    VK(vkAllocateMemory(device, &allocation, NULL, &memory));
    VK(vkBindBufferMemory(device, of.buffer, memory, 0));
    VK(vkMapMemory(device, memory, 0, VK_WHOLE_SIZE, 0, &values));
    *address = vkGetBufferDeviceAddress(device, &of);
    return values;
}

static void dispatch(VkDevice device, VkShaderModule module, VkDeviceAddress address)
{
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof address};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &push};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .module = module,
                  .pName = "main"}};
    VkPipeline pipeline;
    VK(vkCreatePipelineLayout(device, &layout, NULL, &info.layout));
    VK(vkCreateComputePipelines(device, VK_NULL_HANDLE, 1, &info, NULL, &pipeline));

    VkCommandPoolCreateInfo pool = {.sType = VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO};
    VkCommandBufferAllocateInfo one = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO,
                                       .commandBufferCount = 1};
    VkCommandBufferBeginInfo begin = {.sType = VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO};
    VkMemoryBarrier to_host = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, VK_ACCESS_SHADER_WRITE_BIT,
                               VK_ACCESS_HOST_READ_BIT};
    VkCommandBuffer commands;
    VK(vkCreateCommandPool(device, &pool, NULL, &one.commandPool));
    VK(vkAllocateCommandBuffers(device, &one, &commands));
    VK(vkBeginCommandBuffer(commands, &begin));
    vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipeline);
    vkCmdPushConstants(commands, info.layout, push.stageFlags, 0, push.size, &address);
    vkCmdDispatch(commands, 1, 1, 1);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                         &to_host, 0, NULL, 0, NULL);
    VK(vkEndCommandBuffer(commands));

    VkSubmitInfo submit = {
        .sType = VK_STRUCTURE_TYPE_SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands};
    VkQueue queue;
    vkGetDeviceQueue(device, 0, 0, &queue);
    VK(vkQueueSubmit(queue, 1, &submit, VK_NULL_HANDLE));
    VK(vkQueueWaitIdle(queue));
}

int main(int argc, char **argv)
{
    static uint32_t words[1 << 16];
    FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
    require(file, "opening the shader that the one argument names");
    size_t count = fread(words, 4, sizeof words / 4, file);
    fclose(file);

    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO,
                                     .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO,
                                 .pApplicationInfo = &application};
    VkInstance instance;
    VkPhysicalDevice physical;
    uint32_t devices = 1;
    VK(vkCreateInstance(&info, NULL, &instance));
    require(vkEnumeratePhysicalDevices(instance, &devices, &physical) >= 0 && devices, "finding a device");

    bool native = has_cooperative_vectors(physical);
    VkDevice device = create_device(physical, native);
    VkShaderModule module = load_shader(device, native, words, count);

    VkDeviceAddress address;
    float *values = create_values(physical, device, &address);
    for (int i = 0; i < COUNT; i++)
        values[i] = (float)i;
    dispatch(device, module, address);
    printf("%s:", native ? "native" : "lowered");
    for (int i = 0; i < COUNT; i++)
        printf(" %g", values[i]);
    printf("\n");
    return 0; /* The process ends, so the Vulkan objects are left to the system. */
}

#include "mock_driver.h"

#include <assert.h>
#include <dlfcn.h>
#include <spirv/unified1/spirv.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

#define EACH_LINK(link, first) for (VkBaseOutStructure *link = (void *)(first); link; link = link->pNext)

mock_state mock;

/* A dispatchable object starts with a pointer, by which a layer knows it. */
static void *instance_object = &instance_object, *device_object = &device_object;

/* The commands have the signatures that Vulkan gives them. NOLINTBEGIN(misc-unused-parameters) */

/* ---- The instance */

static VkResult CreateInstance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *allocator,
                               VkInstance *instance)
{
    *instance = (VkInstance)&instance_object;
    return VK_SUCCESS;
}

static void DestroyInstance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
}

static VkResult EnumerateDeviceExtensionProperties(VkPhysicalDevice physical, const char *layer,
                                                   uint32_t *count, VkExtensionProperties *properties)
{
    *count = mock.has_extension;
    if (properties && *count)
        *properties = (VkExtensionProperties){VK_NV_COOPERATIVE_VECTOR_EXTENSION_NAME, 4};
    return VK_SUCCESS;
}

static void GetPhysicalDeviceProperties(VkPhysicalDevice physical, VkPhysicalDeviceProperties *properties)
{
    *properties = (VkPhysicalDeviceProperties){.apiVersion = VK_API_VERSION_1_3};
}

static void GetPhysicalDeviceProperties2(VkPhysicalDevice physical, VkPhysicalDeviceProperties2 *all)
{
    GetPhysicalDeviceProperties(physical, &all->properties);
}

/* The least on which the layer offers cooperative vectors. */
static void GetPhysicalDeviceFeatures2(VkPhysicalDevice physical, VkPhysicalDeviceFeatures2 *all)
{
    EACH_LINK(link, all->pNext)
    {
        VkPhysicalDeviceVulkanMemoryModelFeatures *model = (void *)link;
        VkPhysicalDeviceShaderFloat16Int8Features *narrow = (void *)link;
        VkPhysicalDeviceBufferDeviceAddressFeatures *addresses = (void *)link;
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_VULKAN_MEMORY_MODEL_FEATURES)
            model->vulkanMemoryModel = model->vulkanMemoryModelDeviceScope = VK_TRUE;
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SHADER_FLOAT16_INT8_FEATURES)
            narrow->shaderFloat16 = narrow->shaderInt8 = VK_TRUE;
        if (link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_BUFFER_DEVICE_ADDRESS_FEATURES)
            addresses->bufferDeviceAddress = VK_TRUE;
    }
}

static VkResult GetPhysicalDeviceCooperativeVectorPropertiesNV(VkPhysicalDevice physical, uint32_t *count,
                                                               VkCooperativeVectorPropertiesNV *properties)
{
    *count = MOCK_COMBINATIONS;
    return VK_SUCCESS;
}

static VkResult CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkDevice *device)
{
    for (uint32_t i = 0; i < info->enabledExtensionCount; i++)
        mock.was_asked_for_extension |=
            strcmp(info->ppEnabledExtensionNames[i], VK_NV_COOPERATIVE_VECTOR_EXTENSION_NAME) == 0;
    EACH_LINK(link, info->pNext)
    mock.was_asked_for_features |=
        link->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_COOPERATIVE_VECTOR_FEATURES_NV;
    *device = (VkDevice)&device_object;
    return VK_SUCCESS;
}

static void DestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
    assert(mock.module_count == 0);
}

/* ---- Modules */

mock_shader mock_read(const VkShaderModuleCreateInfo *info)
{
    mock_shader shader = {0};
    const uint32_t *words = info->pCode;
    for (size_t at = 0; at < info->codeSize / 4; at++)
        shader.hash = shader.hash * 1000003 + words[at];
    for (size_t at = 5; at < info->codeSize / 4; at += words[at] >> SpvWordCountShift) {
        uint32_t op = words[at] & SpvOpCodeMask;
        shader.has_cooperative_vectors |=
            op == SpvOpCapability && words[at + 1] == SpvCapabilityCooperativeVectorNV;
        shader.stores |= op == SpvOpStore;
    }
    return shader;
}

static VkResult CreateShaderModule(VkDevice device, const VkShaderModuleCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkShaderModule *module)
{
    mock_shader *shader = malloc(sizeof *shader);
    assert(shader);
    *shader = mock_read(info);
    *module = (VkShaderModule)shader;
    mock.module_count++;
    return VK_SUCCESS;
}

static void DestroyShaderModule(VkDevice device, VkShaderModule module,
                                const VkAllocationCallbacks *allocator)
{
    free(module);
    mock.module_count--;
}

static void GetShaderModuleIdentifierEXT(VkDevice device, VkShaderModule module,
                                         VkShaderModuleIdentifierEXT *identifier)
{
    identifier->identifierSize = sizeof(uint64_t);
    memcpy(identifier->identifier, &((mock_shader *)module)->hash, sizeof(uint64_t));
}

static void GetShaderModuleCreateInfoIdentifierEXT(VkDevice device, const VkShaderModuleCreateInfo *info,
                                                   VkShaderModuleIdentifierEXT *identifier)
{
    mock_shader shader = mock_read(info);
    GetShaderModuleIdentifierEXT(device, (VkShaderModule)&shader, identifier);
}

/* ---- Pipelines. Each call makes one. */

static VkResult note_stages(const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        mock.last_stage = *(mock_shader *)stages[i].module;
        mock.stage_count++;
        mock.lowered_stage_count += mock.last_stage.stores && !mock.last_stage.has_cooperative_vectors;
    }
    return VK_SUCCESS;
}

static VkResult CreateComputePipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                       const VkComputePipelineCreateInfo *info,
                                       const VkAllocationCallbacks *allocator, VkPipeline *pipeline)
{
    return note_stages(&info->stage, 1);
}

static VkResult CreateGraphicsPipelines(VkDevice device, VkPipelineCache cache, uint32_t count,
                                        const VkGraphicsPipelineCreateInfo *info,
                                        const VkAllocationCallbacks *allocator, VkPipeline *pipeline)
{
    const VkGraphicsPipelineShaderGroupsCreateInfoNV *groups = info->pNext;
    for (uint32_t i = 0; i < groups->groupCount; i++)
        note_stages(groups->pGroups[i].pStages, groups->pGroups[i].stageCount);
    return note_stages(info->pStages, info->stageCount);
}

static VkResult CreateRayTracingPipelinesNV(VkDevice device, VkPipelineCache cache, uint32_t count,
                                            const VkRayTracingPipelineCreateInfoNV *info,
                                            const VkAllocationCallbacks *allocator, VkPipeline *pipeline)
{
    return note_stages(info->pStages, info->stageCount);
}

static VkResult CreateRayTracingPipelinesKHR(VkDevice device, VkDeferredOperationKHR operation,
                                             VkPipelineCache cache, uint32_t count,
                                             const VkRayTracingPipelineCreateInfoKHR *info,
                                             const VkAllocationCallbacks *allocator, VkPipeline *pipeline)
{
    mock.operation = operation;
    return note_stages(info->pStages, info->stageCount);
}

static void GetPipelineIndirectMemoryRequirementsNV(VkDevice device, const VkComputePipelineCreateInfo *info,
                                                    VkMemoryRequirements2 *requirements)
{
    note_stages(&info->stage, 1);
}

/* Of a compute pipeline. */
static VkResult GetPipelineKeyKHR(VkDevice device, const VkPipelineCreateInfoKHR *info,
                                  VkPipelineBinaryKeyKHR *key)
{
    const VkComputePipelineCreateInfo *compute = info ? info->pNext : NULL;
    uint64_t hash = compute ? ((mock_shader *)compute->stage.module)->hash : MOCK_GLOBAL_KEY;
    key->keySize = sizeof hash;
    memcpy(key->key, &hash, sizeof hash);
    return VK_SUCCESS;
}

/* ---- The loader */

PFN_vkVoidFunction mock_command(const char *name)
{
#define COMMAND(function)                                                                                    \
    {                                                                                                        \
        "vk" #function, (PFN_vkVoidFunction)(function)                                                       \
    }
    static const struct {
        const char *name;
        PFN_vkVoidFunction function;
    } commands[] = {
        COMMAND(CreateInstance),
        COMMAND(DestroyInstance),
        COMMAND(EnumerateDeviceExtensionProperties),
        COMMAND(GetPhysicalDeviceProperties),
        COMMAND(GetPhysicalDeviceProperties2),
        COMMAND(GetPhysicalDeviceFeatures2),
        COMMAND(GetPhysicalDeviceCooperativeVectorPropertiesNV),
        COMMAND(CreateDevice),
        COMMAND(DestroyDevice),
        COMMAND(CreateShaderModule),
        COMMAND(DestroyShaderModule),
        COMMAND(GetShaderModuleIdentifierEXT),
        COMMAND(GetShaderModuleCreateInfoIdentifierEXT),
        COMMAND(CreateComputePipelines),
        COMMAND(CreateGraphicsPipelines),
        COMMAND(CreateRayTracingPipelinesNV),
        COMMAND(CreateRayTracingPipelinesKHR),
        COMMAND(GetPipelineIndirectMemoryRequirementsNV),
        COMMAND(GetPipelineKeyKHR),
    };
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
        if (strcmp(name, commands[i].name) == 0)
            return commands[i].function;
    return NULL;
}

static PFN_vkVoidFunction command_of_instance(VkInstance instance, const char *name)
{
    return mock_command(name);
}

static PFN_vkVoidFunction command_of_device(VkDevice device, const char *name)
{
    return mock_command(name);
}

/* NOLINTEND(misc-unused-parameters) */

static void open_instance(mock_client *client, const char *name, const char *value)
{
    VkLayerSettingEXT setting = {"VK_LAYER_SPVL_cooperative_vector", name, VK_LAYER_SETTING_TYPE_STRING_EXT,
                                 1, &value};
    VkLayerSettingsCreateInfoEXT settings = {TYPE(LAYER_SETTINGS_CREATE_INFO_EXT), NULL, 1, &setting};
    VkLayerInstanceLink below = {.pfnNextGetInstanceProcAddr = command_of_instance};
    VkLayerInstanceCreateInfo link = {TYPE(LOADER_INSTANCE_CREATE_INFO), &settings, VK_LAYER_LINK_INFO,
                                      .u.pLayerInfo = &below};
    VkApplicationInfo application = {TYPE(APPLICATION_INFO), .apiVersion = VK_API_VERSION_1_3};
    VkInstanceCreateInfo info = {TYPE(INSTANCE_CREATE_INFO), &link, .pApplicationInfo = &application};
    assert(ON_INSTANCE(*client, vkCreateInstance)(&info, NULL, &client->instance) == VK_SUCCESS);
    client->physical = (VkPhysicalDevice)client->instance;
}

static void open_device(mock_client *client)
{
    VkPhysicalDeviceCooperativeVectorFeaturesNV features = {
        TYPE(PHYSICAL_DEVICE_COOPERATIVE_VECTOR_FEATURES_NV), .cooperativeVector = VK_TRUE};
    VkLayerDeviceLink below = {NULL, command_of_instance, command_of_device};
    VkLayerDeviceCreateInfo link = {TYPE(LOADER_DEVICE_CREATE_INFO), &features, VK_LAYER_LINK_INFO,
                                    .u.pLayerInfo = &below};
    const char *extension = VK_NV_COOPERATIVE_VECTOR_EXTENSION_NAME;
    VkDeviceCreateInfo info = {TYPE(DEVICE_CREATE_INFO), &link, .enabledExtensionCount = 1,
                               .ppEnabledExtensionNames = &extension};
    assert(ON_INSTANCE(*client, vkCreateDevice)(client->physical, &info, NULL, &client->device) ==
           VK_SUCCESS);
}

mock_client mock_open(const char *path, const char *setting, const char *value)
{
    void *library = dlopen(path, RTLD_NOW);
    assert(library);
    PFN_vkNegotiateLoaderLayerInterfaceVersion negotiate;
    *(void **)&negotiate = dlsym(library, "vkNegotiateLoaderLayerInterfaceVersion");
    VkNegotiateLayerInterface layer = {LAYER_NEGOTIATE_INTERFACE_STRUCT, .loaderLayerInterfaceVersion = 2};
    assert(negotiate(&layer) == VK_SUCCESS);
    mock_client client = {.instance_command = layer.pfnGetInstanceProcAddr,
                          .device_command = layer.pfnGetDeviceProcAddr};
    open_instance(&client, setting, value);
    open_device(&client);
    return client;
}

void mock_close(mock_client client)
{
    ON_DEVICE(client, vkDestroyDevice)(client.device, NULL);
    ON_INSTANCE(client, vkDestroyInstance)(client.instance, NULL);
}

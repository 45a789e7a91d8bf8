/* VK_LAYER_SPVL_cooperative_vector: what it knows of each instance and device. docs/layer.md is the manual.
 */
#pragma once

#include "handles.h"
#include "settings.h"
#include "shader_cache.h"

#include <spv-legalize.h>
#include <vulkan/vk_layer.h>

#define LAYER_NAME "VK_LAYER_SPVL_cooperative_vector"
#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* The commands that the layer calls below itself. With `Y`, those that it also replaces. */
#define INSTANCE_COMMANDS(X, Y)                                                                              \
    X(GetPhysicalDeviceProperties)                                                                           \
    Y(DestroyInstance)                                                                                       \
    Y(CreateDevice)                                                                                          \
    Y(EnumerateDeviceExtensionProperties)                                                                    \
    Y(GetPhysicalDeviceFeatures2)                                                                            \
    Y(GetPhysicalDeviceProperties2)                                                                          \
    Y(GetPhysicalDeviceCooperativeVectorPropertiesNV)

#define SHADER_COMMANDS(Y)                                                                                   \
    Y(CreateShaderModule)                                                                                    \
    Y(DestroyShaderModule)                                                                                   \
    Y(GetShaderModuleCreateInfoIdentifierEXT)                                                                \
    Y(CreateShadersEXT)                                                                                      \
    Y(CreateComputePipelines)                                                                                \
    Y(CreateGraphicsPipelines)                                                                               \
    Y(CreateRayTracingPipelinesKHR)                                                                          \
    Y(CreateRayTracingPipelinesNV)                                                                           \
    Y(GetPipelineIndirectMemoryRequirementsNV)                                                               \
    Y(GetPipelineKeyKHR)

#define CONVERSION_COMMANDS(Y)                                                                               \
    Y(ConvertCooperativeVectorMatrixNV)                                                                      \
    Y(CmdConvertCooperativeVectorMatrixNV)                                                                   \
    Y(AllocateCommandBuffers)                                                                                \
    Y(FreeCommandBuffers)                                                                                    \
    Y(DestroyCommandPool)                                                                                    \
    Y(BeginCommandBuffer)                                                                                    \
    Y(EndCommandBuffer)                                                                                      \
    Y(CmdBindPipeline)                                                                                       \
    Y(CmdBindShadersEXT)                                                                                     \
    Y(CmdPushConstants)                                                                                      \
    Y(CmdPushConstants2)                                                                                     \
    Y(CmdBeginConditionalRenderingEXT)                                                                       \
    Y(CmdEndConditionalRenderingEXT)                                                                         \
    Y(CmdPipelineBarrier2)                                                                                   \
    Y(CmdSetEvent2)                                                                                          \
    Y(CmdResetEvent2)                                                                                        \
    Y(CmdWaitEvents2)                                                                                        \
    Y(CmdWriteTimestamp2)                                                                                    \
    Y(CmdWriteBufferMarker2AMD)                                                                              \
    Y(CreateRenderPass2)                                                                                     \
    Y(QueueSubmit2)

#define DEVICE_COMMANDS(X, Y)                                                                                \
    X(CreatePipelineLayout)                                                                                  \
    X(DestroyPipelineLayout)                                                                                 \
    X(DestroyPipeline)                                                                                       \
    X(CmdPipelineBarrier)                                                                                    \
    X(CmdDispatch)                                                                                           \
    Y(DestroyDevice)                                                                                         \
    SHADER_COMMANDS(Y)                                                                                       \
    CONVERSION_COMMANDS(Y)

#define COMMAND_POINTER(name) PFN_vk##name name;
#define NO_COMMAND(name)

/* The layer's own vkName is layer_Name. */
#include "prototypes.h"

/* The extensions that the layer can provide. */
typedef enum { COOPERATIVE_VECTOR = 1, LONG_VECTOR = 2, REPLICATED_COMPOSITES = 4 } extension_bit;

typedef struct {
    VkInstance handle;
    PFN_vkGetInstanceProcAddr next_proc_addr;
    PFN_GetPhysicalDeviceProcAddr next_physical_proc_addr; /* May be NULL. */
    struct {
        INSTANCE_COMMANDS(COMMAND_POINTER, COMMAND_POINTER)
    } next;
    uint32_t api_version;
    layer_settings settings;
} layer_instance;

typedef struct {
    VkDevice handle;
    const layer_instance *instance;
    PFN_vkGetDeviceProcAddr next_proc_addr;
    struct {
        DEVICE_COMMANDS(COMMAND_POINTER, COMMAND_POINTER)
    } next;

    unsigned
        provided; /* Each extension_bit that is the layer's work. 0 unless the application enabled one. */
    VkShaderStageFlags subgroup_stages;
    spvl_options *options[2]; /* For lowering: in another stage, and in one of those. */

    handle_map modules;         /* Those that need lowering: see modules.c. */
    handle_map command_buffers; /* See command_buffers.h. */

    shader_cache lowered;

    mutex lock; /* Of what follows. */
    VkPipelineLayout converter_layout;
    VkPipeline converter;
} layer_device;

/* dispatch.c. From an instance or a physical device; and from a device, a queue or a command buffer. */
layer_instance *instance_of(const void *dispatchable);
layer_device *device_of(const void *dispatchable);

#include "command_buffers.h"

#include <stdlib.h>
#include <string.h>

typedef struct push {
    struct push *later;
    VkPipelineLayout layout;
    VkShaderStageFlags stages;
    uint32_t offset, size;
    char values[];
} push;

typedef struct {
    VkCommandPool pool;
    VkResult error;
    VkPipeline pipeline; /* Of compute. At most one of this and the next is bound. */
    VkShaderEXT shader;
    push *pushes;                                 /* Those that no later one has replaced. */
    VkConditionalRenderingBeginInfoEXT condition; /* Its buffer is null outside conditional rendering. */
} recording;

static recording *recording_of(layer_device *device, VkCommandBuffer commands)
{
    return handles_find(&device->command_buffers, POINTER_KEY(commands));
}

static void reset(recording *r)
{
    while (r->pushes) {
        push *later = r->pushes->later;
        free(r->pushes);
        r->pushes = later;
    }
    *r = (recording){.pool = r->pool};
}

/* `pool` is NULL for any. */
static bool release_if_in_pool(void *object, const void *pool)
{
    recording *r = object;
    if (!r || (pool && r->pool != *(const VkCommandPool *)pool))
        return false;
    reset(r);
    free(r);
    return true;
}

void forget_command_buffers(layer_device *device)
{
    handles_sweep(&device->command_buffers, release_if_in_pool, NULL);
}

void layer_DestroyCommandPool(VkDevice handle, VkCommandPool pool, const VkAllocationCallbacks *allocator)
{
    layer_device *device = device_of(handle);
    handles_sweep(&device->command_buffers, release_if_in_pool, &pool);
    device->next.DestroyCommandPool(handle, pool, allocator);
}

void layer_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                              const VkCommandBuffer *buffers)
{
    layer_device *device = device_of(handle);
    for (uint32_t i = 0; i < count; i++)
        release_if_in_pool(handles_remove(&device->command_buffers, POINTER_KEY(buffers[i])), NULL);
    device->next.FreeCommandBuffers(handle, pool, count, buffers);
}

VkResult layer_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                      VkCommandBuffer *buffers)
{
    layer_device *device = device_of(handle);
    VkResult result = device->next.AllocateCommandBuffers(handle, info, buffers);
    for (uint32_t i = 0; result == VK_SUCCESS && i < info->commandBufferCount; i++) {
        recording *r = calloc(1, sizeof *r);
        if (r)
            r->pool = info->commandPool;
        if (r && handles_add(&device->command_buffers, POINTER_KEY(buffers[i]), r))
            continue;
        free(r);
        layer_FreeCommandBuffers(handle, info->commandPool, info->commandBufferCount, buffers);
        memset(buffers, 0, info->commandBufferCount * sizeof(VkCommandBuffer));
        result = VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    return result;
}

VkResult layer_BeginCommandBuffer(VkCommandBuffer commands, const VkCommandBufferBeginInfo *info)
{
    layer_device *device = device_of(commands);
    reset(recording_of(device, commands));
    return device->next.BeginCommandBuffer(commands, info);
}

void fail_recording(layer_device *device, VkCommandBuffer commands, VkResult error)
{
    recording_of(device, commands)->error = error;
}

VkResult layer_EndCommandBuffer(VkCommandBuffer commands)
{
    layer_device *device = device_of(commands);
    VkResult result = device->next.EndCommandBuffer(commands);
    return result == VK_SUCCESS ? recording_of(device, commands)->error : result;
}

void layer_CmdBindPipeline(VkCommandBuffer commands, VkPipelineBindPoint point, VkPipeline pipeline)
{
    layer_device *device = device_of(commands);
    if (point == VK_PIPELINE_BIND_POINT_COMPUTE) {
        recording *r = recording_of(device, commands);
        r->pipeline = pipeline;
        r->shader = VK_NULL_HANDLE;
    }
    device->next.CmdBindPipeline(commands, point, pipeline);
}

void layer_CmdBindShadersEXT(VkCommandBuffer commands, uint32_t count, const VkShaderStageFlagBits *stages,
                             const VkShaderEXT *shaders)
{
    layer_device *device = device_of(commands);
    for (uint32_t i = 0; i < count; i++) {
        if (stages[i] != VK_SHADER_STAGE_COMPUTE_BIT)
            continue;
        recording *r = recording_of(device, commands);
        r->pipeline = VK_NULL_HANDLE;
        r->shader = shaders ? shaders[i] : VK_NULL_HANDLE;
    }
    device->next.CmdBindShadersEXT(commands, count, stages, shaders);
}

static bool replaces(const push *later, const push *earlier)
{
    return !(earlier->stages & ~later->stages) && later->offset <= earlier->offset &&
           later->offset + later->size >= earlier->offset + earlier->size;
}

static void note_push(recording *r, push header, const void *values)
{
    push *noted = malloc(sizeof *noted + header.size);
    if (!noted) {
        r->error = VK_ERROR_OUT_OF_HOST_MEMORY;
        return;
    }
    *noted = header;
    memcpy(noted->values, values, header.size);
    push **link = &r->pushes;
    while (*link) {
        push *earlier = *link;
        if (replaces(noted, earlier)) {
            *link = earlier->later;
            free(earlier);
        } else {
            link = &earlier->later;
        }
    }
    *link = noted;
}

void layer_CmdPushConstants(VkCommandBuffer commands, VkPipelineLayout layout, VkShaderStageFlags stages,
                            uint32_t offset, uint32_t size, const void *values)
{
    layer_device *device = device_of(commands);
    note_push(recording_of(device, commands), (push){NULL, layout, stages, offset, size}, values);
    device->next.CmdPushConstants(commands, layout, stages, offset, size, values);
}

void layer_CmdPushConstants2(VkCommandBuffer commands, const VkPushConstantsInfo *info)
{
    layer_device *device = device_of(commands);
    if (info->layout)
        note_push(recording_of(device, commands),
                  (push){NULL, info->layout, info->stageFlags, info->offset, info->size}, info->pValues);
    device->next.CmdPushConstants2(commands, info);
}

void layer_CmdBeginConditionalRenderingEXT(VkCommandBuffer commands,
                                           const VkConditionalRenderingBeginInfoEXT *info)
{
    layer_device *device = device_of(commands);
    recording *r = recording_of(device, commands);
    r->condition = *info;
    r->condition.pNext = NULL;
    device->next.CmdBeginConditionalRenderingEXT(commands, info);
}

void layer_CmdEndConditionalRenderingEXT(VkCommandBuffer commands)
{
    layer_device *device = device_of(commands);
    recording_of(device, commands)->condition.buffer = VK_NULL_HANDLE;
    device->next.CmdEndConditionalRenderingEXT(commands);
}

/* Conditional rendering skips a dispatch, but not a conversion. */
void suspend_application(layer_device *device, VkCommandBuffer commands)
{
    if (recording_of(device, commands)->condition.buffer)
        device->next.CmdEndConditionalRenderingEXT(commands);
}

/* Descriptor sets stay bound, since the converter binds none. */
void resume_application(layer_device *device, VkCommandBuffer commands)
{
    const recording *r = recording_of(device, commands);
    if (r->pipeline)
        device->next.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, r->pipeline);
    if (r->shader)
        device->next.CmdBindShadersEXT(commands, 1, &(VkShaderStageFlagBits){VK_SHADER_STAGE_COMPUTE_BIT},
                                       &r->shader);
    for (const push *p = r->pushes; p; p = p->later)
        device->next.CmdPushConstants(commands, p->layout, p->stages, p->offset, p->size, p->values);
    if (r->condition.buffer)
        device->next.CmdBeginConditionalRenderingEXT(commands, &r->condition);
}

/* The driver does not know the pipeline stage of a conversion. That stage has transfer accesses, so it
 * becomes the transfer stage, to which convert_on_device.c ties its dispatch by barriers of its own. */
#include "command_buffers.h"
#include "copies.h"

#define CONVERSION VK_PIPELINE_STAGE_2_CONVERT_COOPERATIVE_VECTOR_MATRIX_BIT_NV

static VkPipelineStageFlags2 for_driver(VkPipelineStageFlags2 stages)
{
    return stages & CONVERSION ? (stages & ~CONVERSION) | VK_PIPELINE_STAGE_2_ALL_TRANSFER_BIT : stages;
}

/* Every kind of barrier starts as a VkMemoryBarrier2 does. Copies them only if one names the stage. */
static const void *barriers_for_driver(copies *c, const void *barriers, uint32_t count, size_t size)
{
    char *changed = NULL;
    for (uint32_t i = 0; i < count; i++) {
        const VkMemoryBarrier2 *given = (const void *)((const char *)barriers + i * size);
        if (!((given->srcStageMask | given->dstStageMask) & CONVERSION))
            continue;
        if (!changed && !(changed = copy_of(c, barriers, count, size)))
            return NULL;
        VkMemoryBarrier2 *barrier = (void *)(changed + i * size);
        barrier->srcStageMask = for_driver(given->srcStageMask);
        barrier->dstStageMask = for_driver(given->dstStageMask);
    }
    return changed ? changed : barriers;
}

static VkDependencyInfo dependency_for_driver(copies *c, VkDependencyInfo info)
{
    info.pMemoryBarriers =
        barriers_for_driver(c, info.pMemoryBarriers, info.memoryBarrierCount, sizeof(VkMemoryBarrier2));
    info.pBufferMemoryBarriers = barriers_for_driver(
        c, info.pBufferMemoryBarriers, info.bufferMemoryBarrierCount, sizeof(VkBufferMemoryBarrier2));
    info.pImageMemoryBarriers = barriers_for_driver(
        c, info.pImageMemoryBarriers, info.imageMemoryBarrierCount, sizeof(VkImageMemoryBarrier2));
    return info;
}

static bool has_copied(layer_device *device, VkCommandBuffer commands, const copies *c)
{
    if (c->is_out_of_memory)
        fail_recording(device, commands, VK_ERROR_OUT_OF_HOST_MEMORY);
    return !c->is_out_of_memory;
}

void layer_CmdPipelineBarrier2(VkCommandBuffer commands, const VkDependencyInfo *given)
{
    layer_device *device = device_of(commands);
    copies c = {0};
    VkDependencyInfo info = dependency_for_driver(&c, *given);
    if (has_copied(device, commands, &c))
        device->next.CmdPipelineBarrier2(commands, &info);
    copies_free(&c);
}

void layer_CmdSetEvent2(VkCommandBuffer commands, VkEvent event, const VkDependencyInfo *given)
{
    layer_device *device = device_of(commands);
    copies c = {0};
    VkDependencyInfo info = dependency_for_driver(&c, *given);
    if (has_copied(device, commands, &c))
        device->next.CmdSetEvent2(commands, event, &info);
    copies_free(&c);
}

void layer_CmdWaitEvents2(VkCommandBuffer commands, uint32_t count, const VkEvent *events,
                          const VkDependencyInfo *given)
{
    layer_device *device = device_of(commands);
    copies c = {0};
    VkDependencyInfo *infos = COPY_OF(&c, given, count);
    for (uint32_t i = 0; infos && i < count; i++)
        infos[i] = dependency_for_driver(&c, given[i]);
    if (has_copied(device, commands, &c))
        device->next.CmdWaitEvents2(commands, count, events, infos);
    copies_free(&c);
}

void layer_CmdResetEvent2(VkCommandBuffer commands, VkEvent event, VkPipelineStageFlags2 stages)
{
    device_of(commands)->next.CmdResetEvent2(commands, event, for_driver(stages));
}

void layer_CmdWriteTimestamp2(VkCommandBuffer commands, VkPipelineStageFlags2 stage, VkQueryPool pool,
                              uint32_t query)
{
    device_of(commands)->next.CmdWriteTimestamp2(commands, for_driver(stage), pool, query);
}

void layer_CmdWriteBufferMarker2AMD(VkCommandBuffer commands, VkPipelineStageFlags2 stage, VkBuffer buffer,
                                    VkDeviceSize offset, uint32_t marker)
{
    device_of(commands)->next.CmdWriteBufferMarker2AMD(commands, for_driver(stage), buffer, offset, marker);
}

static const VkSemaphoreSubmitInfo *semaphores_for_driver(copies *c, const VkSemaphoreSubmitInfo *given,
                                                          uint32_t count)
{
    VkSemaphoreSubmitInfo *semaphores = count ? COPY_OF(c, given, count) : NULL;
    for (uint32_t i = 0; semaphores && i < count; i++)
        semaphores[i].stageMask = for_driver(given[i].stageMask);
    return semaphores;
}

VkResult layer_QueueSubmit2(VkQueue queue, uint32_t count, const VkSubmitInfo2 *given, VkFence fence)
{
    copies c = {0};
    VkSubmitInfo2 *submits = COPY_OF(&c, given, count);
    for (uint32_t i = 0; submits && i < count; i++) {
        VkSubmitInfo2 *s = &submits[i];
        s->pWaitSemaphoreInfos = semaphores_for_driver(&c, s->pWaitSemaphoreInfos, s->waitSemaphoreInfoCount);
        s->pSignalSemaphoreInfos =
            semaphores_for_driver(&c, s->pSignalSemaphoreInfos, s->signalSemaphoreInfoCount);
    }
    VkResult result = c.is_out_of_memory ? VK_ERROR_OUT_OF_HOST_MEMORY
                                         : device_of(queue)->next.QueueSubmit2(queue, count, submits, fence);
    copies_free(&c);
    return result;
}

VkResult layer_CreateRenderPass2(VkDevice device, const VkRenderPassCreateInfo2 *given,
                                 const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
    copies c = {0};
    VkRenderPassCreateInfo2 info = *given;
    VkSubpassDependency2 *dependencies =
        info.dependencyCount ? COPY_OF(&c, info.pDependencies, info.dependencyCount) : NULL;
    info.pDependencies = dependencies;
    for (uint32_t i = 0; dependencies && i < info.dependencyCount; i++) {
        VkMemoryBarrier2 *barrier = chain_edit(&c, &dependencies[i], VK_STRUCTURE_TYPE_MEMORY_BARRIER_2);
        if (barrier) {
            barrier->srcStageMask = for_driver(barrier->srcStageMask);
            barrier->dstStageMask = for_driver(barrier->dstStageMask);
        }
    }
    VkResult result = c.is_out_of_memory
                          ? VK_ERROR_OUT_OF_HOST_MEMORY
                          : device_of(device)->next.CreateRenderPass2(device, &info, allocator, pass);
    copies_free(&c);
    return result;
}

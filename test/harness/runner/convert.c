/* The two converter commands of VK_NV_cooperative_vector. */
#include "runner.h"

#define CONVERSION VK_PIPELINE_STAGE_2_CONVERT_COOPERATIVE_VECTOR_MATRIX_BIT_NV

static VkDeviceAddress address_of(gpu *g, const object *o)
{
    VkBufferDeviceAddressInfo info = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                      .buffer = o->buffer};
    return vkGetBufferDeviceAddress(g->device, &info);
}

/* rows, columns; then for the source and the destination: buffer or 0, size, type, layout, stride */
static VkConvertCooperativeVectorMatrixInfoNV get_conversion(const object **buffers, size_t *room)
{
    VkConvertCooperativeVectorMatrixInfoNV info = {
        .sType = VK_STRUCTURE_TYPE_CONVERT_COOPERATIVE_VECTOR_MATRIX_INFO_NV, .pDstSize = room};
    info.numRows = get_u32();
    info.numColumns = get_u32();
    buffers[0] = get_object();
    info.srcSize = get_u32();
    info.srcComponentType = get_u32();
    info.srcLayout = get_u32();
    info.srcStride = get_u32();
    buffers[1] = get_object();
    *room = get_u32();
    info.dstComponentType = get_u32();
    info.dstLayout = get_u32();
    info.dstStride = get_u32();
    return info;
}

/* conversion -> result, size */
void convert_on_host(gpu *g)
{
    const object *buffers[2];
    size_t size;
    VkConvertCooperativeVectorMatrixInfoNV info = get_conversion(buffers, &size);
    info.srcData.hostAddress = buffers[0] ? buffers[0]->mapped : NULL;
    info.dstData.hostAddress = buffers[1] ? buffers[1]->mapped : NULL;
    PFN_vkVoidFunction convert = vkGetInstanceProcAddr(g->instance, "vkConvertCooperativeVectorMatrixNV");
    put_number((uint32_t)((PFN_vkConvertCooperativeVectorMatrixNV)convert)(g->device, &info));
    put_number(size);
}

/* count, conversions. Each may read what the one before wrote, and so may the shaders that follow. */
void record_conversions(gpu *g)
{
    VkMemoryBarrier2 barrier = {.sType = VK_STRUCTURE_TYPE_MEMORY_BARRIER_2,
                                .srcStageMask = CONVERSION,
                                .srcAccessMask = VK_ACCESS_2_TRANSFER_WRITE_BIT,
                                .dstStageMask = CONVERSION | VK_PIPELINE_STAGE_2_COMPUTE_SHADER_BIT,
                                .dstAccessMask = VK_ACCESS_2_TRANSFER_READ_BIT | VK_ACCESS_2_SHADER_READ_BIT};
    VkDependencyInfo dependency = {
        .sType = VK_STRUCTURE_TYPE_DEPENDENCY_INFO, .memoryBarrierCount = 1, .pMemoryBarriers = &barrier};
    for (uint32_t left = get_u32(); left; left--) {
        const object *buffers[2];
        size_t size;
        VkConvertCooperativeVectorMatrixInfoNV info = get_conversion(buffers, &size);
        info.srcData.deviceAddress = address_of(g, buffers[0]);
        info.dstData.deviceAddress = address_of(g, buffers[1]);
        PFN_vkVoidFunction convert = vkGetDeviceProcAddr(g->device, "vkCmdConvertCooperativeVectorMatrixNV");
        ((PFN_vkCmdConvertCooperativeVectorMatrixNV)convert)(g->commands, 1, &info);
        vkCmdPipelineBarrier2(g->commands, &dependency);
    }
}

/* count, conversions -> nanoseconds */
void convert_on_device(gpu *g)
{
    begin_commands(g);
    record_conversions(g);
    put_number(submit_commands(g));
}

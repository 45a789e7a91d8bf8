/* vkCmdConvertCooperativeVectorMatrixNV, as dispatches of convert.comp. */
#include "command_buffers.h"
#include "matrices.h"

enum { GROUP_BYTES = 64 * 4, MOST_GROUPS = 65535, BAND_LINES = 4 };

static const uint32_t converter_words[] = {
#include "convert.inc"
};

/* The shader's push constants. */
typedef struct {
    struct pushed_matrix {
        VkDeviceAddress address;
        uint32_t type, element_size, by_columns, is_optimal, pitch, size;
    } from, to;
    uint32_t rows, columns;
} pushed_conversion;

static VkResult create_converter(layer_device *d)
{
    VkPushConstantRange range = {VK_SHADER_STAGE_COMPUTE_BIT, 0, sizeof(pushed_conversion)};
    VkPipelineLayoutCreateInfo layout = {.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                         .pushConstantRangeCount = 1,
                                         .pPushConstantRanges = &range};
    VkResult result = d->converter_layout
                          ? VK_SUCCESS
                          : d->next.CreatePipelineLayout(d->handle, &layout, NULL, &d->converter_layout);
    VkShaderModuleCreateInfo code = {.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                     .codeSize = sizeof converter_words,
                                     .pCode = converter_words};
    VkComputePipelineCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
        .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                  .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                  .pName = "main"},
        .layout = d->converter_layout,
    };
    if (result == VK_SUCCESS)
        result = d->next.CreateShaderModule(d->handle, &code, NULL, &info.stage.module);
    if (result != VK_SUCCESS)
        return result;
    result = d->next.CreateComputePipelines(d->handle, VK_NULL_HANDLE, 1, &info, NULL, &d->converter);
    d->next.DestroyShaderModule(d->handle, info.stage.module, NULL);
    return result;
}

/* At its first use, when the application has shown that it enabled device addresses. */
static VkResult require_converter(layer_device *device)
{
    mutex_lock(&device->lock);
    VkResult result = device->converter ? VK_SUCCESS : create_converter(device);
    mutex_unlock(&device->lock);
    return result;
}

/* FP8 that is stored as f16. */
static bool is_widened(const matrix *m)
{
    spvl_matrix_format f = m->format;
    return (f.type == SPVL_MATRIX_E4M3 || f.type == SPVL_MATRIX_E5M2) &&
           (f.layout == SPVL_MATRIX_INFERENCING_OPTIMAL_V2 || f.layout == SPVL_MATRIX_TRAINING_OPTIMAL_V2);
}

static struct pushed_matrix pushed(const VkConvertCooperativeVectorMatrixInfoNV *info, const matrix *m,
                                   VkDeviceAddress address)
{
    bool by_columns = m->format.layout == SPVL_MATRIX_COLUMN_MAJOR;
    size_t pitch =
        is_optimal(m) ? m->size / BAND_LINES / ((m->lines + BAND_LINES - 1) / BAND_LINES) : m->pitch;
    uint32_t element_size =
        is_widened(m) ? 2 : (uint32_t)m->line_size / (by_columns ? info->numRows : info->numColumns);
    return (struct pushed_matrix){address,       m->format.type,  element_size,     by_columns,
                                  is_optimal(m), (uint32_t)pitch, (uint32_t)m->size};
}

static bool dispatch_conversion(layer_device *device, VkCommandBuffer commands,
                                const VkConvertCooperativeVectorMatrixInfoNV *info)
{
    matrix from, to;
    if (!describe_conversion(device, info, &from, &to))
        return false;
    pushed_conversion values = {pushed(info, &from, info->srcData.deviceAddress),
                                pushed(info, &to, info->dstData.deviceAddress), info->numRows,
                                info->numColumns};
    if (values.to.element_size > 4 || info->srcSize < from.size || *info->pDstSize < to.size) {
        log_error(&device->instance->settings,
                  "cannot convert a matrix: it needs elements of at most 4 bytes, a source of %zu and a "
                  "destination of %zu",
                  from.size, to.size);
        return false;
    }
    size_t groups = (to.size + GROUP_BYTES - 1) / GROUP_BYTES;
    device->next.CmdPushConstants(commands, device->converter_layout, VK_SHADER_STAGE_COMPUTE_BIT, 0,
                                  sizeof values, &values);
    device->next.CmdDispatch(commands, groups < MOST_GROUPS ? (uint32_t)groups : MOST_GROUPS, 1, 1);
    return true;
}

/* The application synchronizes a conversion as a transfer: see stages.c. These continue its dependencies. */
static void hand_over(const layer_device *device, VkCommandBuffer commands, bool is_to_shader)
{
    const VkPipelineStageFlags stages[] = {VK_PIPELINE_STAGE_TRANSFER_BIT,
                                           VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT};
    const VkAccessFlags accesses[] = {VK_ACCESS_TRANSFER_READ_BIT | VK_ACCESS_TRANSFER_WRITE_BIT,
                                      VK_ACCESS_SHADER_READ_BIT | VK_ACCESS_SHADER_WRITE_BIT};
    VkMemoryBarrier barrier = {VK_STRUCTURE_TYPE_MEMORY_BARRIER, NULL, accesses[!is_to_shader],
                               accesses[is_to_shader]};
    device->next.CmdPipelineBarrier(commands, stages[!is_to_shader], stages[is_to_shader], 0, 1, &barrier, 0,
                                    NULL, 0, NULL);
}

void layer_CmdConvertCooperativeVectorMatrixNV(VkCommandBuffer commands, uint32_t count,
                                               const VkConvertCooperativeVectorMatrixInfoNV *infos)
{
    layer_device *device = device_of(commands);
    if (!(device->provided & COOPERATIVE_VECTOR)) {
        device->next.CmdConvertCooperativeVectorMatrixNV(commands, count, infos);
        return;
    }
    VkResult result = require_converter(device);
    if (result != VK_SUCCESS) {
        fail_recording(device, commands, result);
        return;
    }
    suspend_application(device, commands);
    hand_over(device, commands, true);
    device->next.CmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_COMPUTE, device->converter);
    for (uint32_t i = 0; i < count; i++)
        if (!dispatch_conversion(device, commands, &infos[i]))
            fail_recording(device, commands, VK_ERROR_UNKNOWN);
    hand_over(device, commands, false);
    resume_application(device, commands);
}

/* vkConvertCooperativeVectorMatrixNV. Unlike spvl_matrix_convert, it sizes a matrix by the destination alone,
 * and leaves the bytes after each row as they are. */
#include "matrices.h"

#include <stdlib.h>
#include <string.h>

typedef VkConvertCooperativeVectorMatrixInfoNV conversion;

static spvl_matrix_layout layout_for(const layer_device *device, VkCooperativeVectorMatrixLayoutNV layout)
{
    bool is_version_2 = device->instance->settings.is_format_version_2;
    if (is_version_2 && layout == VK_COOPERATIVE_VECTOR_MATRIX_LAYOUT_INFERENCING_OPTIMAL_NV)
        return SPVL_MATRIX_INFERENCING_OPTIMAL_V2;
    if (is_version_2 && layout == VK_COOPERATIVE_VECTOR_MATRIX_LAYOUT_TRAINING_OPTIMAL_NV)
        return SPVL_MATRIX_TRAINING_OPTIMAL_V2;
    return (spvl_matrix_layout)layout;
}

static bool describe(const conversion *info, spvl_matrix_format format, matrix *m, spvl_matrix_error *error)
{
    bool by_columns = format.layout == SPVL_MATRIX_COLUMN_MAJOR;
    *m = (matrix){.format = format, .lines = by_columns ? info->numColumns : info->numRows};
    spvl_matrix_format tight = {SPVL_MATRIX_ROW_MAJOR, format.type, 0};
    if (spvl_matrix_size(info->numRows, info->numColumns, &format, &m->size, error) != SPVL_OK ||
        spvl_matrix_size(1, by_columns ? info->numRows : info->numColumns, &tight, &m->line_size, error) !=
            SPVL_OK)
        return false;
    if (is_optimal(m))
        return true;
    m->pitch = m->size / m->lines;
    m->size -= m->pitch - m->line_size;
    return true;
}

static bool describe_destination(const layer_device *device, const conversion *info, matrix *to,
                                 spvl_matrix_error *error)
{
    spvl_matrix_format format = {layout_for(device, info->dstLayout),
                                 (spvl_matrix_type)info->dstComponentType, info->dstStride};
    return describe(info, format, to, error);
}

static void report(const layer_device *device, const spvl_matrix_error *error)
{
    log_error(&device->instance->settings, "cannot convert a matrix: %s", error->message);
}

bool describe_conversion(const layer_device *device, const conversion *info, matrix *from, matrix *to)
{
    spvl_matrix_format format = {layout_for(device, info->srcLayout),
                                 (spvl_matrix_type)info->srcComponentType, info->srcStride};
    spvl_matrix_error error;
    size_t size;
    if (describe(info, format, from, &error) && describe_destination(device, info, to, &error) &&
        spvl_matrix_convert(info->numRows, info->numColumns, &format, NULL, 0, &to->format, NULL, &size,
                            &error) == SPVL_OK)
        return true;
    report(device, &error);
    return false;
}

static VkResult convert(const layer_device *device, const conversion *info, const matrix *from,
                        const matrix *to)
{
    bool has_gaps = !is_optimal(to) && to->pitch != to->line_size;
    spvl_matrix_format tight = {to->format.layout, to->format.type, 0};
    size_t size = has_gaps ? to->lines * to->line_size : to->size;
    char *converted = has_gaps ? malloc(size) : info->dstData.hostAddress;
    if (!converted)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    spvl_matrix_error error;
    spvl_status status =
        spvl_matrix_convert(info->numRows, info->numColumns, &from->format, info->srcData.hostAddress,
                            info->srcSize, &tight, converted, &size, &error);
    if (status != SPVL_OK)
        report(device, &error);
    for (size_t i = 0; has_gaps && status == SPVL_OK && i < to->lines; i++)
        memcpy((char *)info->dstData.hostAddress + i * to->pitch, converted + i * to->line_size,
               to->line_size);
    if (has_gaps)
        free(converted);
    return status == SPVL_OK ? VK_SUCCESS : VK_ERROR_UNKNOWN;
}

VkResult layer_ConvertCooperativeVectorMatrixNV(VkDevice handle, const conversion *info)
{
    const layer_device *device = device_of(handle);
    if (!(device->provided & COOPERATIVE_VECTOR))
        return device->next.ConvertCooperativeVectorMatrixNV(handle, info);
    matrix from, to;
    spvl_matrix_error error;
    if (!describe_destination(device, info, &to, &error)) {
        report(device, &error);
        return VK_ERROR_UNKNOWN;
    }
    VkResult result = VK_SUCCESS;
    if (info->dstData.hostAddress && *info->pDstSize < to.size) {
        *info->pDstSize = 0;
        return VK_INCOMPLETE;
    }
    if (info->dstData.hostAddress)
        result = describe_conversion(device, info, &from, &to) ? convert(device, info, &from, &to)
                                                               : VK_ERROR_UNKNOWN;
    if (result == VK_SUCCESS)
        *info->pDstSize = to.size;
    return result;
}

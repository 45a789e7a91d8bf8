/* A matrix as Vulkan's converter commands describe it. */
#pragma once

#include "layer.h"

typedef struct {
    spvl_matrix_format format;
    uint32_t lines;          /* Rows, or columns in the column-major layout. */
    size_t line_size, pitch; /* In bytes, of a line's elements and with its padding. */
    size_t size;             /* Without padding after the last line of a row-major or column-major one. */
} matrix;

static inline bool is_optimal(const matrix *m)
{
    return m->format.layout != SPVL_MATRIX_ROW_MAJOR && m->format.layout != SPVL_MATRIX_COLUMN_MAJOR;
}

/* Both matrices, where one can be converted to the other. Otherwise says why not, as an error. */
bool describe_conversion(const layer_device *device, const VkConvertCooperativeVectorMatrixInfoNV *info,
                         matrix *from, matrix *to);

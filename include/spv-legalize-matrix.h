/* The host side of cooperative vectors: what vkConvertCooperativeVectorMatrixNV does, for shaders that
 * spv-legalize has lowered. Include spv-legalize.h.
 *
 * These functions allocate nothing and keep no state, so any thread may call them. */
#ifndef SPV_LEGALIZE_MATRIX_H
#define SPV_LEGALIZE_MATRIX_H

#include "spv-legalize-base.h"

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Of the optimal layouts that are the default. Matrices stored in any version stay readable by later
 * releases. */
#define SPVL_MATRIX_FORMAT_VERSION 1

/* The first four values are those of VkCooperativeVectorMatrixLayoutNV. */
typedef enum spvl_matrix_layout {
    SPVL_MATRIX_ROW_MAJOR = 0,
    SPVL_MATRIX_COLUMN_MAJOR = 1,
    SPVL_MATRIX_INFERENCING_OPTIMAL = 2,
    SPVL_MATRIX_TRAINING_OPTIMAL = 3,
    /* Format version 2, which stores FP8 as f16, for shaders lowered with coopvec-matrix-format=2. These are
     * for the converter alone: such a shader still names layout 2 or 3. */
    SPVL_MATRIX_INFERENCING_OPTIMAL_V2 = 0x202,
    SPVL_MATRIX_TRAINING_OPTIMAL_V2 = 0x203,
} spvl_matrix_layout;

/* The values are those of VkComponentTypeKHR. */
typedef enum spvl_matrix_type {
    SPVL_MATRIX_F16 = 0,
    SPVL_MATRIX_F32 = 1,
    SPVL_MATRIX_F64 = 2,
    SPVL_MATRIX_S8 = 3,
    SPVL_MATRIX_S16 = 4,
    SPVL_MATRIX_S32 = 5,
    SPVL_MATRIX_S64 = 6,
    SPVL_MATRIX_U8 = 7,
    SPVL_MATRIX_U16 = 8,
    SPVL_MATRIX_U32 = 9,
    SPVL_MATRIX_U64 = 10,
    SPVL_MATRIX_E4M3 = 1000491002,
    SPVL_MATRIX_E5M2 = 1000491003,
} spvl_matrix_type;

/* How a matrix lies in memory. Elements are little-endian. */
typedef struct spvl_matrix_format {
    spvl_matrix_layout layout;
    spvl_matrix_type type;
    size_t stride; /* Bytes from one row or column to the next; 0 for tight. Optimal layouts ignore it. */
} spvl_matrix_format;

/* Why a call failed, with the value that it expected; "" after a success. */
typedef struct spvl_matrix_error {
    char message[256];
} spvl_matrix_error;

/* The bytes that a matrix takes: a whole stride for each row or column, or a multiple of 64 in an optimal
 * layout. SPVL_ERROR_LIMIT past 2 GiB. `error` may be NULL, here and below. */
SPVL_API spvl_status spvl_matrix_size(uint32_t rows, uint32_t columns, const spvl_matrix_format *format,
                                      size_t *size, spvl_matrix_error *error);

/* Changes a matrix's layout, its type or both. The types are equal, or one is F32 or F16 and the other a
 * narrower float; rounding is to nearest even. An FP8 destination has an optimal layout.
 *
 * `*destination_size` gives the room in `destination`, and receives the bytes written, of which padding is
 * zero. With a NULL `destination` it only receives the size, and `source` may be NULL. With too little room
 * the result is SPVL_ERROR_TOO_SMALL, as VK_INCOMPLETE. A failure writes nothing.
 *
 * The source need not have padding after its last row or column. The two buffers must not overlap. */
SPVL_API spvl_status spvl_matrix_convert(uint32_t rows, uint32_t columns, const spvl_matrix_format *from,
                                         const void *source, size_t source_size, const spvl_matrix_format *to,
                                         void *destination, size_t *destination_size,
                                         spvl_matrix_error *error);

#ifdef __cplusplus
}
#endif

#endif

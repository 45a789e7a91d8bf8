/* Where a matrix's elements lie. The optimal layouts are a file format: see docs/matrix-layouts.md.
 *
 * Every layout is a series of lines, which are rows except in the column-major one. Lines come in bands of
 * four, and are cut into chunks of 16 bytes. Byte `b` of line `l` is at
 *
 *     l / 4 * band_step  +  l % 4 * line_step  +  b / 16 * chunk_step  +  b % 16
 *
 * The optimal layouts keep the four chunks that lie one above the other together, as a tile of 64 bytes.
 * Their version 2 differs only in storing FP8 as f16. */
#pragma once

#include "matrix/number.h"
#include "spv-legalize-matrix.h"

#include <stdbool.h>

enum { BAND_LINES = 4, CHUNK_BYTES = 16, TILE_BYTES = BAND_LINES * CHUNK_BYTES };

static inline bool layout_is_version_2(uint32_t layout)
{
    return layout == SPVL_MATRIX_INFERENCING_OPTIMAL_V2 || layout == SPVL_MATRIX_TRAINING_OPTIMAL_V2;
}

static inline bool layout_is_optimal(uint32_t layout)
{
    return layout == SPVL_MATRIX_INFERENCING_OPTIMAL || layout == SPVL_MATRIX_TRAINING_OPTIMAL ||
           layout_is_version_2(layout);
}

/* The format in which a matrix's elements lie in memory. */
static inline const number_format *layout_stored_format(const number_format *element, bool is_version_2)
{
    return is_version_2 && number_is_fp8(element) ? number_format_of(SPVL_MATRIX_F16) : element;
}

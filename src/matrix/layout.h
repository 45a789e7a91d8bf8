/* Where a matrix's elements lie. The optimal layouts are a file format: see docs/matrix-layouts.md.
 *
 * Every layout is a series of lines, which are rows except in the column-major one. Lines come in bands of
 * four, and are cut into chunks of 16 bytes. Byte `b` of line `l` is at
 *
 *     l / 4 * band_step  +  l % 4 * line_step  +  b / 16 * chunk_step  +  b % 16
 *
 * The optimal layouts keep the four chunks that lie one above the other together, as a tile of 64 bytes. */
#pragma once

#include "spv-legalize-matrix.h"

#include <stdbool.h>

enum { BAND_LINES = 4, CHUNK_BYTES = 16, TILE_BYTES = BAND_LINES * CHUNK_BYTES };

static inline bool layout_is_optimal(uint32_t layout)
{
    return layout == SPVL_MATRIX_INFERENCING_OPTIMAL || layout == SPVL_MATRIX_TRAINING_OPTIMAL;
}

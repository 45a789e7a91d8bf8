/* The inner loops of a multiply: y = W x, for one format and orientation of W. */
#pragma once

#include "lower/coopvec/matrix.h"
#include "lower/coopvec/outputs.h"

typedef struct {
    matrix w;
    quantity rows, columns; /* M and K. */
    elements x;             /* Of the sums' type, though one of f32 may be f16 in memory. */
    outputs y;
    uint32_t block; /* Outputs in a turn of the outer loop. */
    span_style row_style, column_style;
    /* Not NULL where integer dot products are used. Then x holds four inputs of this format to a word. */
    const number_format *packed_input;
} product;

/* Sets the block and the two styles. `formats` are the matrix's. */
void product_plan(product *p, const cases *formats);
void product_emit(lowering *c, const product *p, const number_format *format, bool by_columns);

/* The loops of a multiply: y = W x, for one format and orientation of W. */
#pragma once

#include "lower/coopvec/matrix.h"
#include "lower/coopvec/outputs.h"

typedef struct {
    matrix w;
    quantity rows, columns; /* M and K. */
    elements x;             /* Of the type that is summed in, though one of f32 may be f16 in memory. */
    outputs y;
    const struct arithmetic *arithmetic;
    span_style row_style, column_style;
    bool has_one_format;
    /* With bytes_arithmetic, x holds four inputs of this format to a word. */
    const number_format *packed_input;
} product;

/* Sets the two styles. `formats` are the matrix's. */
void product_plan(product *p, const cases *formats, span_style input_style);
void product_emit(lowering *c, const product *p, const number_format *format, bool by_columns);

/* The loops of a multiply: y = W x, for one format and orientation of W. */
#pragma once

#include "lower/coopvec/matrix.h"
#include "lower/coopvec/outputs.h"

typedef struct {
    matrix w;
    quantity rows, columns; /* M and K. */
    elements x;             /* Of the type that is summed in, though those of f32 may be kept as f16. */
    outputs y;
    const struct arithmetic *arithmetic;
    span_style input_style; /* Of converting the inputs. */
    /* Over columns, SPAN_LOOP reads the inputs from memory, and SPAN_ROLLED fetches them from registers. */
    span_style row_style, column_style;
    uint32_t wide_block;   /* The outputs whose weights fill a load by columns, or 0 for the usual block. */
    uint32_t early_inputs; /* So many of the last inputs are added ahead of a wide block's loop. */
    /* Of the weights in memory. NULL if their interpretation is specialized. */
    const number_format *only_format;
    bool is_x_doubled; /* E4M3_INPUT_DOUBLINGS times, as it was rounded. */
    /* With bytes_arithmetic, x holds four inputs of this format to a word. */
    const number_format *packed_input;
} product;

/* Sets the styles and the wide block, once the format and the arithmetic are chosen.
 * `unconverted` is the type of the input's components if they are interpreted as f16, or else 0. */
void product_plan(const lowering *c, product *p, ir_id unconverted);
/* How many outputs a turn of the outer loop makes, and how many inputs one of the inner loop takes. */
uint32_t product_block(const product *p, const number_format *format, bool by_columns);
uint32_t product_turn(const product *p, const number_format *format, bool by_columns);

void product_emit(lowering *c, const product *p, const number_format *format, bool by_columns);

/* The operands of the multiply that is being lowered. */
#pragma once

#include "lower/coopvec/product.h"

typedef struct {
    product p;
    ir_id input;
    quantity input_length;
    bool has_float_result, has_bias, input_is_signed, input_is_words;
    cases input_formats, matrix_formats, bias_formats;
} multiply;

static inline bool has_result_in_memory(const lowering *c, const multiply *mul)
{
    return mul->matrix_formats.count > 1 || mul->p.w.by_columns.count > 1 ||
           span_style_of(c->m, c->inst->type) != SPAN_STRAIGHT;
}

/* inputs.c: sets the product's x, once the product is planned. */
void cv_convert_input(lowering *c, multiply *mul);

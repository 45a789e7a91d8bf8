/* The matrix operand of a multiply or an outer product, and code for the addresses of matrix/layout.h. */
#pragma once

#include "long_vector/control.h"
#include "lower/coopvec/view.h"
#include "matrix/layout.h"
#include "matrix/number.h"

typedef struct {
    view memory;
    quantity layout, stride;
    /* Whether the lines in memory are the columns of the matrix that is meant, as 0 or 1: they are in the
     * column-major layout, and under Transpose. */
    cases by_columns;
} matrix;

/* For one orientation and format. */
typedef struct {
    bool is_linear; /* Then only the line step counts. */
    quantity band_step, line_step, chunk_step;
} matrix_steps;

/* The pointer is at ops[first] of the instruction being lowered. `transpose` and `stride` may be 0. */
bool matrix_open(lowering *c, uint32_t first, ir_id layout, ir_id transpose, ir_id stride, matrix *w);

matrix_steps matrix_steps_for(lowering *c, const matrix *w, quantity line_bytes);
/* An element's place is the sum of the view's start and these two. */
quantity matrix_line_offset(lowering *c, const matrix_steps *steps, quantity line);
quantity matrix_byte_offset(lowering *c, const matrix_steps *steps, quantity byte);

typedef bool format_filter(const void *context, const number_format *format);

/* The formats that an interpretation operand may name: its own, or if it is specialized, each that is
 * accepted. `role` names the operand in a diagnostic, and `accepted` says what it may be. */
bool cv_format_cases(lowering *c, ir_id operand, format_filter *accepts, const void *context,
                     const char *role, const char *accepted, cases *formats);
bool cv_check_constant_operand(lowering *c, ir_id operand, const char *role);

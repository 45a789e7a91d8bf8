/* What becomes of a block of a multiply's sums: their bias, their rounding, and their way into the result. */
#pragma once

#include "lower/coopvec/control.h"
#include "lower/coopvec/elements.h"
#include "lower/coopvec/view.h"
#include "matrix/number.h"

/* A block is what one turn of the outer loop makes: one or more groups. */
enum { GROUP_OUTPUTS = 4, MAX_BLOCK_OUTPUTS = 16 };

typedef struct {
    ir_id sum_type; /* f32 or u32. */
    elements result;
    view bias;
    const number_format *bias_format; /* NULL where there is no bias, or it is staged. */
    elements staged_bias;             /* Where its format is specialized. */
    view destination;                 /* Of a fused store. Its base is 0 where there is none. */
} outputs;

/* Takes over the store that fusion.c left, if there is one. */
bool outputs_take_store(lowering *c, outputs *out);
/* `formats` are the bias's. Call it before any block. */
void outputs_prepare_bias(lowering *c, outputs *out, cases formats);
/* For one group. Leaves `bias` as it is where there is none. */
void outputs_read_bias(lowering *c, const outputs *out, quantity first, uint32_t count, ir_id *bias);
/* `sums` are those of the current block of `rows`, with their bias, and are overwritten. */
void outputs_add_block(lowering *c, const outputs *out, span *rows, ir_id *sums);

/* Arithmetic on sums, with the multiply's NoContraction. */
ir_id cv_sum_arithmetic(lowering *c, SpvOp float_op, SpvOp integer_op, ir_id a, ir_id b);

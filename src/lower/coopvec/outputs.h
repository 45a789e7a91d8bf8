/* What becomes of a block of a multiply's sums: their bias, their rounding, and their way into the result. */
#pragma once

#include "long_vector/control.h"
#include "long_vector/elements.h"
#include "lower/coopvec/view.h"
#include "matrix/number.h"

enum { MAX_BLOCK_OUTPUTS = 64 }; /* A block is what one turn of the outer loop makes. */

typedef struct {
    ir_id sum_type; /* f32 or u32, in which a bias is read. */
    elements result;
    bool is_result_used; /* By more than a fused store. */
    view bias;
    const number_format *bias_format; /* NULL where there is no bias, or it is staged. */
    elements staged_bias;             /* Where its format is specialized. */
    view destination;                 /* Of a fused store. Its base is 0 where there is none. */
} outputs;

/* Takes over the store that fusion.c left, if there is one. */
bool outputs_take_store(lowering *c, outputs *out);
/* `formats` are the bias's. Call it before any block. */
void outputs_prepare_bias(lowering *c, outputs *out, cases formats);
/* Both leave `bias` as it is where there is none. The second gives words of two f16. */
void outputs_read_bias(lowering *c, const outputs *out, quantity first, uint32_t count, ir_id *bias);
void outputs_read_half_bias(lowering *c, const outputs *out, quantity first, uint32_t count, ir_id *bias);
/* `words` hold the results of the current block of `rows`. */
void outputs_add_block(lowering *c, const outputs *out, span *rows, const ir_id *words);

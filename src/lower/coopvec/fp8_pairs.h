/* FP8 numbers as pairs of f16, on which a GPU works with one instruction. */
#pragma once

#include "long_vector/words.h"
#include "matrix/number.h"

/* Widens the first of `count` words of FP8, and with Int64 the second too. Each gives two `pairs` of f16 in
 * words: its bytes 0 and 2, then 1 and 3. They are divided by cv_decode_scale. */
void cv_widen_fp8(lowering *c, const number_format *format, const ir_id *words, uint32_t count, ir_id *pairs);
/* A vector of two f16, each rounded and saturated as cv_interpret would. */
ir_id cv_round_pair_to_e4m3(lowering *c, ir_id pair);

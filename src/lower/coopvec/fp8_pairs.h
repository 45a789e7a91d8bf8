/* FP8 numbers as pairs of f16, on which a GPU works with one instruction. */
#pragma once

#include "long_vector/words.h"
#include "matrix/number.h"

/* Widens the first of these words of FP8, and with Int64 the second too. Each gives two `pairs` of f16 in
 * words: its bytes 0 and 2, then 1 and 3. They are divided by cv_decode_scale. Weights that `are_of_one_sum`
 * take fewer instructions, since a NaN may then spread to a later one. */
void cv_widen_fp8(lowering *c, const number_format *format, word_span words, bool are_of_one_sum,
                  ir_id *pairs);
/* Rounds and saturates all the inputs of a multiply, in vectors of two f16, as cv_interpret would. Any NaN
 * moves to the first pair, since it makes every sum NaN wherever it is. The results are doubled up to 7
 * times, at no cost. */
void cv_round_inputs_to_e4m3(lowering *c, ir_id *pairs, uint32_t count, uint32_t doublings);

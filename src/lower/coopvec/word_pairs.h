/* Bit operations on one word of weights, or on two as a 64-bit integer. Weights are the same for every lane,
 * and a GPU's scalar unit shifts and masks 64 bits in one instruction. */
#pragma once

#include "long_vector/words.h"

/* How many of `count` words to take at once: two if there are that many and Int64 may be used, or else one.
 */
uint32_t cv_words_at_once(lowering *c, uint32_t count);
/* So many words as one integer, which lv_pack splits again. */
ir_id cv_join_words(lowering *c, const ir_id *words, uint32_t count);

ir_id cv_shifted(lowering *c, SpvOp op, ir_id x, uint32_t bits);
/* The operation's second operand has `word` in each of its words. */
ir_id cv_in_each_word(lowering *c, SpvOp op, ir_id x, uint32_t word);

/* Code that converts between the formats of matrix/number.h and the f32 or u32 in which sums are kept. */
#pragma once

#include "lower/coopvec/lowering.h"
#include "matrix/number.h"

/* The four numbers of group `group` in `words`, as a vector of `sum_type`, divided by cv_decode_scale. Only
 * the first `count` are read, and the others may be anything. */
ir_id cv_decode(lowering *c, const number_format *format, const ir_id *words, uint32_t group, uint32_t count,
                ir_id sum_type);
/* Undoes that division, on a decoded number or on a sum of products. */
ir_id cv_decode_scale(lowering *c, const number_format *format, ir_id value);

/* A multiply's input conversion: `value` rounded and saturated to the format, as a `sum_type`. */
ir_id cv_interpret(lowering *c, ir_id value, bool is_signed, const number_format *format, ir_id sum_type);
/* One or two f32 in a word, as f16 rounded to nearest even. */
ir_id cv_pack_halves(lowering *c, const ir_id *values, uint32_t count);
/* The integer in `word` from bit `first` on, as a `sum_type`. */
ir_id cv_integer_field(lowering *c, ir_id word, ir_id first, const number_format *format, ir_id sum_type);

/* Between scalars of one type and the words that hold them. */
void cv_pack(lowering *c, const ir_id *scalars, uint32_t count, ir_id *words);
void cv_unpack(lowering *c, ir_id type, const ir_id *words, uint32_t count, ir_id *scalars);

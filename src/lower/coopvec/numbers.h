/* Code that converts between the formats of matrix/number.h and the f32 or u32 in which sums are kept. */
#pragma once

#include "long_vector/words.h"
#include "lower/coopvec/state.h"
#include "matrix/number.h"

/* The four numbers of group `group` in `words`, as a vector of `sum_type`, divided by cv_decode_scale. Only
 * the first `count` are read, and the others may be anything. */
ir_id cv_decode(lowering *c, const number_format *format, const ir_id *words, uint32_t group, uint32_t count,
                ir_id sum_type);
/* The two pairs that cv_widen_fp8 makes of a word, as cv_decode would give that word. */
ir_id cv_decode_pairs(lowering *c, const ir_id *pairs);
/* Undoes that division, on a decoded number or on a sum of products. */
ir_id cv_decode_scale(lowering *c, const number_format *format, ir_id value);

/* A multiply's input conversion: `value` rounded and saturated to the format, as a `sum_type`. */
ir_id cv_interpret(lowering *c, ir_id value, bool is_signed, const number_format *format, ir_id sum_type);
/* The same as an f16, for a format of f16 or FP8. To f16 it rounds as the device does. */
ir_id cv_interpret_as_half(lowering *c, ir_id value, bool is_signed, const number_format *format);
/* One or two f32 in a word, as f16: rounded to nearest even, or as the device rounds. After one, the upper
 * half may be anything. */
ir_id cv_pack_halves(lowering *c, const ir_id *values, uint32_t count);
ir_id cv_convert_to_halves(lowering *c, const ir_id *values, uint32_t count);
/* Whether those two are the same; if so, declares what makes them so. */
bool cv_enable_device_rounding(lowering *c);
/* The integer in `word` from bit `first` on, as a `sum_type`. */
ir_id cv_integer_field(lowering *c, ir_id word, ir_id first, const number_format *format, ir_id sum_type);

/* The kinds of instruction that lv_lower_operation tells apart. Each of these replaces `c->inst`. */
#pragma once

#include "long_vector/elements.h"

/* Also of a vector that is not long. */
bool lv_is_any_vector(const ir_module *m, ir_id value);
/* Refuses an operand of another fixed length. */
bool lv_check_length(lowering *c, quantity length, ir_id operand);

/* element_wise.c */
bool lv_is_element_wise(const lowering *c);
bool lv_lower_element_wise(lowering *c);

/* reductions.c: those that make a scalar. */
bool lv_is_reduction(const lowering *c);
bool lv_lower_reduction(lowering *c);

/* composites.c */
bool lv_lower_replicate(lowering *c);
bool lv_lower_construct(lowering *c);
bool lv_lower_shuffle(lowering *c);
bool lv_lower_dynamic_access(lowering *c);
bool lv_lower_bitcast(lowering *c); /* Between components of different widths. */

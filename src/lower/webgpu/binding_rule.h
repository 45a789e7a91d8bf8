/* Where the resources go that the profile adds or moves. A new binding depends on the old one alone, so that
 * stages which are processed apart agree.
 *
 *   --sampler-bindings     what was at n    a sampler split from it    element i of an array at n
 *   offset:500             n                n + 500                    n + 16 i
 *   interleave             2 n              2 n + 1                    2 (n + 16 i) */
#pragma once

#include "transform/pass.h"

extern const pass_option sampler_bindings_flag, array_stride_flag;

/* From a binding of the input. */
uint64_t renumbered_binding(const pass_context *c, uint32_t binding, bool is_split_sampler);
/* From the renumbered binding of the array. */
uint64_t element_binding(const pass_context *c, uint32_t first, uint32_t element);
/* Reports a binding that does not fit in 32 bits. */
void move_binding(ir_module *m, ir_id variable, uint64_t binding);

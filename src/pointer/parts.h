/* The run-time parts of a pointer are 32-bit unsigned integers. Several of them travel together in a
 * *bundle*. */
#ifndef SPVL_POINTER_PARTS_H
#define SPVL_POINTER_PARTS_H

#include "ir/builder.h"

/* How many parts hold a value of a scalar or vector type; 0 for any other. */
uint32_t parts_in_type(const ir_module *m, ir_id type);
void parts_split(ir_builder *b, arena *a, ir_id value, u32_vec *parts);
ir_id parts_join(ir_builder *b, ir_id type, const ir_id *parts);

/* An integer of any type as a part, by its sign, as an access chain reads it; and back. */
ir_id part_from_integer(ir_builder *b, ir_id integer);
ir_id part_to_integer(ir_builder *b, ir_id type, ir_id part);

/* Void for no parts, the part itself for one, else a vector or an array. */
ir_id bundle_type(ir_module *m, uint32_t count);
/* A constant where all the parts are. */
ir_id bundle_make(ir_builder *b, const ir_id *parts, uint32_t count);
ir_id bundle_part(ir_builder *b, ir_id bundle, uint32_t i);

#endif

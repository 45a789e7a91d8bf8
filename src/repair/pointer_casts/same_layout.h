/* Reading the bytes of one type as another. */
#pragma once

#include "analysis/sizes.h"

/* Whether memory of the type `real` can be accessed as `view`, member by member: numbers of one width, or
 * composites whose members are so and lie at the same offsets. An array may be viewed as a shorter one, or
 * one of open length. */
bool has_same_layout(type_sizes *sizes, ir_id real, ir_id view);
/* The member that starts where the composite does. False if it has none. */
bool find_first_member(type_sizes *sizes, ir_id type, uint32_t *index);
/* Converts a value between two such types, in either direction. 0 if they differ in length. */
ir_id reinterpret(ir_builder *b, ir_id value, ir_id type);

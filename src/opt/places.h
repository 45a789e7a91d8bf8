/* Which read-only memory a value is a copy of. */
#pragma once

#include "analysis/origin.h"
#include "opt/context.h"

typedef struct {
    ir_id id; /* 0 for a constant index, whose value is `literal`. */
    uint32_t literal;
} place_index;

typedef struct {
    ir_id root; /* A global variable, or a constant composite. */
    VEC(place_index) path;
    bool non_uniform;
    /* The loads that made the copy, if the root is a storage buffer. The application may bind that a second
     * time, to be written. */
    u32_vec buffer_loads;
} place;

place place_of_pointer(pass_context *c, ir_id pointer);
/* Follows extracts, logical copies, member-by-member rebuilding and the conversion of a buffer's integers to
 * Booleans, back to a load or a constant. The value and the place may differ in layout. */
bool place_of_value(pass_context *c, ir_id value, place *found);
/* Takes the path of `part` off the end of the place's, if it ends so. */
bool place_strip(place *whole, const place *part);
bool place_equals(const place *a, const place *b);

/* Where a pointer comes from, as far as its own function shows. */
#pragma once

#include "ir/ir.h"

typedef struct {
    ir_inst *root;    /* A variable if the pointer is local; else a parameter, texel pointer, phi, load... */
    u32_vec path;     /* The ids of the indices, from the root. */
    bool non_uniform; /* A chain or an index on the way is decorated NonUniform. */
} pointer_origin;

/* Follows OpAccessChain, OpInBoundsAccessChain and OpCopyObject. */
ir_inst *origin_root(const ir_module *m, ir_id pointer);
pointer_origin origin_of(const ir_module *m, arena *a, ir_id pointer);
/* The definition of any value, seen through OpCopyObject. */
const ir_inst *origin_before_copies(const ir_module *m, ir_id value);
/* Whether it is an access chain that picks one of an array of descriptors. */
bool indexes_descriptors(const ir_module *m, const ir_inst *inst);
/* Whether it points into a uniform block, which no shader can write. */
bool is_in_uniform_block(ir_module *m, ir_id pointer);

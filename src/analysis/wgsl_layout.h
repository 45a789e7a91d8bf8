/* The layout that WGSL gives a type when no attribute changes it. */
#pragma once

#include "ir/ir.h"

typedef struct {
    uint64_t size; /* A runtime array counts as one element. */
    uint32_t alignment;
    bool suits_storage; /* The type's offsets and strides are those of this layout. */
    bool suits_uniform; /* And they meet the further rules for uniform buffers. */
} wgsl_layout;

/* Start with the first two fields set. */
typedef struct {
    const ir_module *m;
    arena *arena;
    map index; /* From a struct to its index in `structs` + 1. */
    VEC(wgsl_layout) structs;
} wgsl_layouts;

wgsl_layout wgsl_layout_of(wgsl_layouts *known, ir_id type);

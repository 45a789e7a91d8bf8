/* Sizes and offsets of types that carry no layout decorations. */
#pragma once

#include "ir/ir.h"

/* By OpenCL C's rules in a kernel, and with no padding at all in a shader. */
typedef struct {
    const ir_module *m;
    arena *arena;
    map sizes, alignments, offsets;
} type_sizes;

static inline type_sizes type_sizes_make(const ir_module *m, arena *a)
{
    return (type_sizes){.m = m, .arena = a};
}

/* In bytes. 0 where the type is opaque, has a specialized length, or takes 4 GiB or more. */
uint32_t size_of_type(type_sizes *sizes, ir_id type);
/* Meaningful only in a struct whose size is known. */
uint32_t offset_of_member(type_sizes *sizes, ir_id type, uint32_t member);

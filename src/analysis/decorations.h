/* Decorations, sorted by what a rewrite must heed. */
#pragma once

#include "ir/ir.h"

typedef enum {
    DECOR_RELAXED = 1 << 0,
    DECOR_NO_CONTRACTION = 1 << 1,
    DECOR_NON_UNIFORM = 1 << 2,
    DECOR_NO_WRAP = 1 << 3,
    DECOR_COHERENT = 1 << 4, /* Or Volatile. */
    DECOR_VOLATILE = 1 << 5,
    DECOR_OTHER = 1 << 6, /* It may change what the instruction computes. */
} decoration_kind;

/* A set of decoration_kind, for the id and its members. */
unsigned decorations_of(const ir_module *m, ir_id id);

static inline bool is_relaxed(const ir_module *m, ir_id id)
{
    return decorations_of(m, id) & DECOR_RELAXED;
}

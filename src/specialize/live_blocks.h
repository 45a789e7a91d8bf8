/* The blocks of a function that can run, once some specialization constants are known. */
#pragma once

#include "specialize/source.h"
#include "target/settings.h"

typedef struct {
    ir_block *target; /* NULL where the branch is not decided. */
    uint64_t bits;    /* Of its condition or selector. */
} decision;

typedef struct {
    bitset is_live;      /* By `block->index`. */
    ir_block_vec blocks; /* The same ones. */
    map decided;         /* From a label to an index + 1. */
    VEC(decision) decisions;
} live_blocks;

/* With `values` NULL it decides no branch, and every block counts as live. */
live_blocks find_live_blocks(const variant_source *source, arena *a, const ir_function *function,
                             const spec_value_vec *values);

static inline decision decision_at(const live_blocks *live, const ir_block *block)
{
    uint32_t mark = map_get(&live->decided, block->id);
    return mark ? live->decisions.items[mark - 1] : (decision){0};
}

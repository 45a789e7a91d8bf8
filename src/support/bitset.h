/* A fixed-size set of small integers. */
#pragma once

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t *words;
    uint32_t size;
} bitset;

static inline bitset bitset_make(arena *a, uint32_t size)
{
    return (bitset){ARENA_ARRAY(a, uint64_t, size / 64 + 1), size};
}

/* False past the size, so that a set of ids can be asked about ids made since. */
static inline bool bitset_has(bitset set, uint32_t i)
{
    return i < set.size && (set.words[i / 64] >> i % 64 & 1);
}

/* Says whether `i` was new. */
static inline bool bitset_add(bitset set, uint32_t i)
{
    bool added = !bitset_has(set, i);
    set.words[i / 64] |= (uint64_t)1 << i % 64;
    return added;
}

static inline void bitset_remove(bitset set, uint32_t i)
{
    set.words[i / 64] &= ~((uint64_t)1 << i % 64);
}

/* The first member from `i` on, or at least the size. */
static inline uint32_t bitset_next(bitset set, uint32_t i)
{
    while (i < set.size && !bitset_has(set, i))
        i = set.words[i / 64] >> i % 64 ? i + 1 : (i / 64 + 1) * 64;
    return i;
}

/* Hash tables in an arena. `{0}` is empty. None can be iterated, so hashing never decides an order. */
#pragma once

#include "support/vec.h"

typedef struct map_slot map_slot;

/* From a 64-bit key to a 32-bit value, where the value 0 means absent. */
typedef struct {
    map_slot *slots;
    uint32_t count, capacity;
} map;

uint32_t map_get(const map *m, uint64_t key);
void map_put(arena *a, map *m, uint64_t key, uint32_t value);

static inline uint64_t map_pair(uint32_t high, uint32_t low)
{
    return (uint64_t)high << 32 | low;
}

uint64_t hash_words(uint64_t seed, const uint32_t *words, uint32_t count);

typedef struct {
    const uint32_t *words;
    uint32_t count;
} word_span;

/* Numbers each distinct sequence of words 1, 2, 3... in the order of first sight. */
typedef struct {
    map by_hash;
    VEC(word_span) spans;
} interner;

uint32_t interner_add(arena *a, interner *t, const uint32_t *words, uint32_t count);

static inline word_span interner_get(const interner *t, uint32_t number)
{
    return t->spans.items[number - 1];
}

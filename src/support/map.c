#include "support/map.h"

#include <stdbool.h>
#include <string.h>

struct map_slot {
    uint64_t key;
    uint32_t value;
    bool taken;
};

static uint64_t mix(uint64_t x)
{
    x *= 0x9E3779B97F4A7C15U;
    return x ^ x >> 32;
}

/* The slot that holds the key, or the free one where it belongs. */
static map_slot *find_slot(const map *m, uint64_t key)
{
    uint32_t mask = m->capacity - 1;
    uint32_t i = (uint32_t)mix(key ^ key >> 29) & mask;
    while (m->slots[i].taken && m->slots[i].key != key)
        i = (i + 1) & mask;
    return &m->slots[i];
}

uint32_t map_get(const map *m, uint64_t key)
{
    return m->count ? find_slot(m, key)->value : 0;
}

static void grow(arena *a, map *m)
{
    if (m->capacity > UINT32_MAX / 2)
        pool_unwind(a->pool, POOL_MEMORY_LIMIT);
    map old = *m;
    m->capacity = old.capacity ? 2 * old.capacity : 16;
    m->slots = ARENA_ARRAY(a, map_slot, m->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.slots[i].taken)
            *find_slot(m, old.slots[i].key) = old.slots[i];
}

void map_put(arena *a, map *m, uint64_t key, uint32_t value)
{
    if (m->count >= m->capacity / 2)
        grow(a, m);
    map_slot *slot = find_slot(m, key);
    m->count += !slot->taken;
    *slot = (map_slot){key, value, true};
}

uint64_t hash_words(uint64_t seed, const uint32_t *words, uint32_t count)
{
    uint64_t hash = mix(mix(seed) + count);
    for (uint32_t i = 0; i < count; i++)
        hash = mix(hash + words[i] + 1);
    return hash;
}

uint32_t interner_add(arena *a, interner *t, const uint32_t *words, uint32_t count)
{
    uint64_t key = hash_words(0, words, count);
    for (uint32_t number; (number = map_get(&t->by_hash, key)); key++) {
        word_span span = interner_get(t, number);
        if (span.count == count && (!count || memcmp(span.words, words, count * sizeof *words) == 0))
            return number;
    }
    VEC_PUSH(a, &t->spans, (word_span){arena_copy(a, words, count, sizeof *words), count});
    map_put(a, &t->by_hash, key, t->spans.count);
    return t->spans.count;
}

#include "support/vec.h"

#include <stdlib.h>
#include <string.h>

void *vec_grow(arena *a, void *items, uint32_t count, uint32_t *capacity, size_t size)
{

    if (count > UINT32_MAX / 2)
        pool_unwind(a->pool, POOL_MEMORY_LIMIT);
    *capacity = count < 2 ? 4 : 2 * count;
    void *larger = arena_alloc(a, *capacity, size);
    return count ? memcpy(larger, items, count * size) : larger;
}

void u32_vec_append(arena *a, u32_vec *v, const uint32_t *words, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        VEC_PUSH(a, v, words[i]);
}

static int compare_words(const void *a, const void *b)
{
    uint32_t x = *(const uint32_t *)a, y = *(const uint32_t *)b;
    return (x > y) - (x < y);
}

void u32_vec_sort(u32_vec *v)
{
    if (v->count)
        qsort(v->items, v->count, sizeof *v->items, compare_words);
}

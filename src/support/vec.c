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

uint32_t u32_vec_find(const u32_vec *v, uint32_t word)
{
    uint32_t i = 0;
    while (i < v->count && v->items[i] != word)
        i++;
    return i;
}

static int by_value(const void *a, const void *b)
{
    return compare_u32(*(const uint32_t *)a, *(const uint32_t *)b);
}

void u32_vec_sort(u32_vec *v)
{
    if (v->count)
        qsort(v->items, v->count, sizeof *v->items, by_value);
}

void u32_vec_sort_unique(u32_vec *v)
{
    if (v->count < 2)
        return;
    u32_vec_sort(v);
    uint32_t kept = 1;
    VEC_EACH(i, v)
        if (v->items[i] != v->items[kept - 1])
            v->items[kept++] = v->items[i];
    v->count = kept;
}

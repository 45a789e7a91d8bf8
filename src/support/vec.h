/* A growable array in an arena. `{0}` is empty. The macros evaluate `v` more than once. */
#pragma once

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>

#define VEC(type)                                                                                            \
    struct {                                                                                                 \
        type *items;                                                                                         \
        uint32_t count, capacity;                                                                            \
    }

typedef VEC(uint32_t) u32_vec;

/* Returns a copy of `items` with room for more. */
void *vec_grow(arena *a, void *items, uint32_t count, uint32_t *capacity, size_t size);

/* `value` is evaluated once, and must not itself push to `v`. */
#define VEC_PUSH(a, v, ...)                                                                                  \
    do {                                                                                                     \
        if ((v)->count == (v)->capacity)                                                                     \
            (v)->items = vec_grow((a), (v)->items, (v)->count, &(v)->capacity, sizeof *(v)->items);          \
        (v)->items[(v)->count] = (__VA_ARGS__);                                                              \
        (v)->count++;                                                                                        \
    } while (0)

#define VEC_POP(v) ((v)->items[--(v)->count])
#define VEC_LAST(v) ((v)->items[(v)->count - 1])
/* Visits indices, those of items pushed meanwhile too. */
#define VEC_EACH(i, v) for (uint32_t i = 0; i < (v)->count; i++)

void u32_vec_append(arena *a, u32_vec *v, const uint32_t *words, uint32_t count);
/* The index of the first such word, or else the count. */
uint32_t u32_vec_find(const u32_vec *v, uint32_t word);

static inline bool u32_vec_contains(const u32_vec *v, uint32_t word)
{
    return u32_vec_find(v, word) < v->count;
}

void u32_vec_sort(u32_vec *v);
/* Sorts the words, and keeps one of each. */
void u32_vec_sort_unique(u32_vec *v);

/* Below, at or above 0, as qsort wants. */
static inline int compare_u32(uint32_t a, uint32_t b)
{
    return (a > b) - (a < b);
}

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* Expands to a pointer and a count: f(WORDS(1, 2, 3)). */
#define WORDS(...) (const uint32_t[]){__VA_ARGS__}, (uint32_t)COUNT_OF(((const uint32_t[]){__VA_ARGS__}))

/* Bump allocation of zeroed memory that is released in one step. */
#pragma once

#include "platform/compiler.h"
#include "support/pool.h"

#include <stdarg.h>

typedef struct arena_chunk arena_chunk;

typedef struct {
    pool *pool;
    arena_chunk *chunks;
    char *next;
    size_t left;
} arena;

/* Costs nothing until the first allocation. */
arena arena_make(pool *p);
/* Frees everything; the arena can be used again. */
void arena_release(arena *a);
/* Like arena_release, but keeps a chunk: the cheap way to reuse an arena for each function. */
void arena_reset(arena *a);

void *arena_alloc(arena *a, size_t count, size_t size);
void *arena_copy(arena *a, const void *items, size_t count, size_t size);
char *arena_copy_text(arena *a, const char *text);
PRINTF_LIKE(2, 3) char *arena_printf(arena *a, const char *format, ...);
PRINTF_LIKE(2, 0) char *arena_vprintf(arena *a, const char *format, va_list args);

#define ARENA_NEW(a, type) ((type *)arena_alloc((a), 1, sizeof(type)))
#define ARENA_ARRAY(a, type, count) ((type *)arena_alloc((a), (count), sizeof(type)))

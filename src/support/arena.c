#include "support/arena.h"

#include <stdint.h>
#include <stdio.h>
#include <string.h>

/* AddressSanitizer sees an overrun only if there are poisoned gaps between allocations. */
enum { GAP = HAS_ADDRESS_SANITIZER ? 8 : 0 };
enum { ALIGNMENT = 8, FIRST_CHUNK = 4 << 10 };

struct arena_chunk {
    arena_chunk *older;
    uint64_t size;
};

arena arena_make(pool *p)
{
    return (arena){.pool = p};
}

static void free_chunks(pool *p, arena_chunk *chunk)
{
    while (chunk) {
        arena_chunk *older = chunk->older;
        pool_free(p, chunk);
        chunk = older;
    }
}

void arena_release(arena *a)
{
    free_chunks(a->pool, a->chunks);
    *a = arena_make(a->pool);
}

void arena_reset(arena *a)
{
    arena_chunk *kept = a->chunks;
    if (!kept)
        return;
    free_chunks(a->pool, kept->older);
    kept->older = NULL;
    size_t used = kept->size - a->left;
    a->next = (char *)(kept + 1);
    a->left = kept->size;
    ASAN_UNPOISON_MEMORY_REGION(a->next, used);
    memset(a->next, 0, used);
    ASAN_POISON_MEMORY_REGION(a->next, used);
}

static void add_chunk(arena *a, size_t needed)
{
    size_t size = a->chunks ? 2 * a->chunks->size : FIRST_CHUNK;
    size = size > POOL_HUGE_PAGE / 8 ? POOL_HUGE_PAGE - sizeof(arena_chunk) : size;
    size = size < needed ? needed : size;
    arena_chunk *chunk = pool_alloc(a->pool, 1, sizeof *chunk + size);
    *chunk = (arena_chunk){a->chunks, size};
    a->chunks = chunk;
    a->next = (char *)(chunk + 1);
    a->left = size;
    ASAN_POISON_MEMORY_REGION(a->next, size);
}

void *arena_alloc(arena *a, size_t count, size_t size)
{
    size_t bytes = count * size;
    if ((size && count > SIZE_MAX / size) || bytes > SIZE_MAX / 2)
        pool_unwind(a->pool, POOL_MEMORY_LIMIT);
    size_t padded = (bytes + GAP + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (padded >= a->left)
        add_chunk(a, padded);
    void *memory = a->next;
    a->next += padded;
    a->left -= padded;
    ASAN_UNPOISON_MEMORY_REGION(memory, bytes);
    return memory;
}

void *arena_copy(arena *a, const void *items, size_t count, size_t size)
{
    void *copy = arena_alloc(a, count, size);
    return count ? memcpy(copy, items, count * size) : copy;
}

char *arena_copy_text(arena *a, const char *text)
{
    return arena_copy(a, text, strlen(text) + 1, 1);
}

char *arena_vprintf(arena *a, const char *format, va_list args)
{
    va_list again;
    va_copy(again, args);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length < 0 ? 1 : (size_t)length + 1;
    char *text = arena_alloc(a, size, 1);
    (void)vsnprintf(text, size, format, args);
    return text;
}

char *arena_printf(arena *a, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    char *text = arena_vprintf(a, format, args);
    va_end(args);
    return text;
}

/* The one owner of every allocation made for a module.
 *
 * Allocation never returns NULL. When memory or a stated limit runs out, control unwinds to the enclosing
 * pool_run(). That is safe because code under pool_run() owns nothing but pool memory: a foreign resource
 * must be handed to pool_defer() before the next allocation. Faults in the input do not unwind; they return
 * a status. */
#pragma once

#include <setjmp.h>
#include <stddef.h>

typedef enum {
    POOL_OK,
    POOL_OUT_OF_MEMORY, /* The system refused an allocation. */
    POOL_MEMORY_LIMIT,  /* More than `limit` bytes would be held. */
    POOL_ID_LIMIT,      /* The module would need more ids than it may have. */
    POOL_WORD_LIMIT,    /* An instruction would be longer than the 65,535 words that SPIR-V can encode. */
} pool_status;

typedef struct pool_block pool_block;

typedef struct {
    pool_block *blocks;
    size_t held, limit;
    jmp_buf *unwind;
    pool_status status;
    void (*release)(void *);
    void *foreign;
} pool;

pool pool_make(size_t limit);
void pool_destroy(pool *p);

/* Calls `work`, which may allocate from the pool, and says whether it ran to its end. */
pool_status pool_run(pool *p, void (*work)(void *context), void *context);
_Noreturn void pool_unwind(pool *p, pool_status why);

/* Holds one foreign resource at a time, releasing the one held before. NULL, NULL only releases. */
void pool_defer(pool *p, void (*release)(void *), void *foreign);

enum { POOL_HUGE_PAGE = 2 << 20 }; /* A block of just this size is the quickest to fill. */

/* Zeroed memory for `count` items. Most code wants an arena instead. */
void *pool_alloc(pool *p, size_t count, size_t size);
/* Grows `memory`, which may be NULL, and zeroes the new part. */
void *pool_grow(pool *p, void *memory, size_t count, size_t size);
void pool_free(pool *p, void *memory);

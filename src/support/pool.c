#include "support/pool.h"

#include "platform/runtime.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Its size is a multiple of malloc's alignment, which the memory after it therefore keeps. */
struct pool_block {
    pool_block *prev;
    pool_block *next;
    size_t size;
    void *allocation; /* What the system gave. */
};

pool pool_make(size_t limit)
{
    return (pool){.limit = limit};
}

void pool_destroy(pool *p)
{
    pool_defer(p, NULL, NULL);
    while (p->blocks) {
        pool_block *block = p->blocks;
        p->blocks = block->next;
        free(block->allocation);
    }
    p->held = 0;
}

pool_status pool_run(pool *p, void (*work)(void *context), void *context)
{
    jmp_buf here;
    jmp_buf *outer = p->unwind;
    p->unwind = &here;
    p->status = POOL_OK;
    if (!setjmp(here))
        work(context);
    p->unwind = outer;
    return p->status;
}

void pool_unwind(pool *p, pool_status why)
{
    p->status = why;
    longjmp(*p->unwind, 1);
}

void pool_defer(pool *p, void (*release)(void *), void *foreign)
{
    if (p->release)
        p->release(p->foreign);
    p->release = release;
    p->foreign = foreign;
}

/* Page faults are a third of the time that a large module takes, so a block that can hold huge pages is
 * placed on them. The room that aligning it wastes is never touched. */
static pool_block *allocate_block(size_t size)
{
    size_t slack = size >= POOL_HUGE_PAGE && has_huge_pages() ? POOL_HUGE_PAGE : 0;
    /* Where calloc reuses memory it would clear the slack too, so a block of one huge page is cleared by
     * hand. */
    bool is_one_page = size == POOL_HUGE_PAGE;
    size_t total = sizeof(pool_block) + size + slack;
    char *allocation = is_one_page ? malloc(total) : calloc(1, total);
    if (!allocation)
        return NULL;
    char *start = allocation + sizeof(pool_block);
    if (slack) {
        start += (0 - (uintptr_t)start) % POOL_HUGE_PAGE;
        ask_for_huge_pages(start, size - size % POOL_HUGE_PAGE);
    }
    if (is_one_page)
        memset(start, 0, size);
    pool_block *block = (pool_block *)start - 1;
    *block = (pool_block){.size = size, .allocation = allocation};
    return block;
}

void *pool_alloc(pool *p, size_t count, size_t size)
{
    size_t room = p->limit > p->held ? p->limit - p->held : 0;
    if (size && (count > room / size || count > SIZE_MAX / 2 / size))
        pool_unwind(p, POOL_MEMORY_LIMIT);
    pool_block *block = allocate_block(count * size);
    if (!block)
        pool_unwind(p, POOL_OUT_OF_MEMORY);
    block->next = p->blocks;
    if (block->next)
        block->next->prev = block;
    p->blocks = block;
    p->held += block->size;
    return block + 1;
}

/* Not realloc: the new part would have to be written, where calloc leaves unused pages untouched. */
void *pool_grow(pool *p, void *memory, size_t count, size_t size)
{
    void *larger = pool_alloc(p, count, size);
    if (memory)
        memcpy(larger, memory, ((pool_block *)memory - 1)->size);
    pool_free(p, memory);
    return larger;
}

void pool_free(pool *p, void *memory)
{
    if (!memory)
        return;
    pool_block *block = (pool_block *)memory - 1;
    if (block->prev)
        block->prev->next = block->next;
    else
        p->blocks = block->next;
    if (block->next)
        block->next->prev = block->prev;
    p->held -= block->size;
    free(block->allocation);
}

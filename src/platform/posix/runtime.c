#include "platform/runtime.h"

#include <sys/mman.h>
#include <time.h>

double seconds_now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

bool has_huge_pages(void)
{
#ifdef MADV_HUGEPAGE
    return true;
#else
    return false;
#endif
}

void ask_for_huge_pages(void *start, size_t size)
{
#ifdef MADV_HUGEPAGE
    madvise(start, size, MADV_HUGEPAGE);
#else
    (void)start;
    (void)size;
#endif
}

#include "platform/runtime.h"

#include <windows.h>

double seconds_now(void)
{
    LARGE_INTEGER ticks, per_second;
    QueryPerformanceCounter(&ticks);
    QueryPerformanceFrequency(&per_second);
    return (double)ticks.QuadPart / (double)per_second.QuadPart;
}

/* Windows gives large pages only to a user with a special privilege. */
bool has_huge_pages(void)
{
    return false;
}

void ask_for_huge_pages(void *start, size_t size)
{
    (void)start;
    (void)size;
}

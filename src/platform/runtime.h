/* All that the library asks of the system, beyond ISO C. This folder's other system calls are for the tools
 * and the layer. Each is implemented once in posix/ and once in windows/. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* On a clock that only goes forward. */
double seconds_now(void);

/* Whether a program can ask for part of its heap to be backed by huge pages. */
bool has_huge_pages(void);
void ask_for_huge_pages(void *start, size_t size);

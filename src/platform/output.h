/* Writing a file so that no fault leaves half of it. */
#pragma once

#include <stddef.h>

/* Call once at the start. A closed pipe and a file size limit become errors of write_file, and a request to
 * end the program, such as Ctrl-C, waits until no temporary file is left. */
void guard_writes(void);

/* Writes a temporary file beside `path` and renames it. A read-only file is refused, a link is followed,
 * and a device or pipe is written directly. `-` is standard output. Returns 0, or an error for error_text.
 * Safe from several threads. */
int write_file(const char *path, const void *bytes, size_t size);

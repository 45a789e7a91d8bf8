/* Reading a file whole, and writing one so that no fault leaves half of it. `-` is standard input or
 * output. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    char *bytes; /* From malloc, with a zero byte after the last. */
    size_t size;
} file_data;

/* Returns 0 or an errno value. A file or pipe of more than `limit` bytes gives EFBIG, and is not read on. */
int read_file(const char *path, size_t limit, file_data *data);

/* Call once at the start. A closed pipe and a file size limit become errors of write_file, and a signal that
 * asks the program to end waits until no temporary file is left. */
void guard_writes(void);

/* Writes a temporary file beside `path` and renames it, keeping the old file's permissions. A symbolic link
 * is followed, and a device or pipe is written directly. Returns 0 or an errno value. Safe from several
 * threads. */
int write_file(const char *path, const void *bytes, size_t size);

/* Whether writing to `path` would show the bytes on a terminal. */
bool is_terminal_output(const char *path);
bool is_terminal_input(void);

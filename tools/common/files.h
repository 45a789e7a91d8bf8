/* Reading a file into memory. `-` is standard input. Each function returns 0, or an error for error_text and
 * no data. */
#pragma once

#include "platform/files.h"

#include <stddef.h>

typedef struct {
    char *bytes; /* From malloc, with a zero byte after the last. */
    size_t size;
} file_data;

/* A file or pipe of more than `limit` bytes gives EFBIG, and is not read on. */
int read_file(const char *path, size_t limit, file_data *data);
/* The same, without a byte order mark. A file that has zero bytes in it, and so is not UTF-8, gives EILSEQ.
 */
int read_text_file(const char *path, size_t limit, file_data *data);
/* Stops after `most` bytes. */
int read_start_of_file(const char *path, size_t most, file_data *data);

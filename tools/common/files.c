#include "common/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int read_stream(FILE *stream, uint64_t expected, size_t most, file_data *data)
{
    /* One byte to spare, so that the read that finds the end needs no larger buffer. */
    for (uint64_t wanted = expected ? expected + 1 : 65536;; wanted *= 2) {
        size_t capacity = wanted < most ? (size_t)wanted : most;
        char *larger = realloc(data->bytes, capacity + 1);
        if (!larger)
            return ENOMEM;
        data->bytes = larger;
        data->size += fread(data->bytes + data->size, 1, capacity - data->size, stream);
        data->bytes[data->size] = 0;
        if (ferror(stream))
            return errno ? errno : EIO;
        if (data->size < capacity || data->size == most)
            return 0;
    }
}

static int discard_if_failed(int error, file_data *data)
{
    if (error) {
        free(data->bytes);
        *data = (file_data){0};
    }
    return error;
}

static int read_path(const char *path, size_t most, uint64_t limit, file_data *data)
{
    *data = (file_data){0};
    FILE *stream = stdin;
    int error = strcmp(path, "-") == 0 ? 0 : open_stream(path, "rb", &stream);
    if (error)
        return error;
    uint64_t size = stream_size(stream);
    error = size > limit ? EFBIG : read_stream(stream, size, most, data);
    if (stream != stdin)
        fclose(stream);
    return discard_if_failed(data->size > limit ? EFBIG : error, data);
}

int read_file(const char *path, size_t limit, file_data *data)
{
    return read_path(path, limit < SIZE_MAX ? limit + 1 : limit, limit, data);
}

int read_text_file(const char *path, size_t limit, file_data *data)
{
    int error = read_file(path, limit, data);
    if (!error)
        error = convert_system_text(&data->bytes, &data->size);
    if (!error && strlen(data->bytes) != data->size)
        error = EILSEQ;
    if (!error && strncmp(data->bytes, "\xEF\xBB\xBF", 3) == 0) {
        data->size -= 3;
        memmove(data->bytes, data->bytes + 3, data->size + 1);
    }
    return discard_if_failed(error, data);
}

int read_start_of_file(const char *path, size_t most, file_data *data)
{
    return read_path(path, most, UINT64_MAX, data);
}

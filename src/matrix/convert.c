/* The host converter of include/spv-legalize-matrix.h. */
#include "matrix/layout.h"
#include "matrix/number.h"
#include "platform/compiler.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MAX_MATRIX_BYTES ((uint64_t)1 << 31)

typedef struct {
    const number_format *number, *stored;
    bool lines_are_columns;
    uint64_t band_step, line_step, chunk_step;
    size_t size;
    size_t least_size; /* Without the padding that a stride leaves after the last line. */
} placement;

PRINTF_LIKE(3, 4) static void explain(spvl_matrix_error *error, const char *subject, const char *format, ...)
{
    if (!error)
        return;
    size_t used = (size_t)snprintf(error->message, sizeof error->message, "%s ", subject);
    va_list args;
    va_start(args, format);
    vsnprintf(error->message + used, sizeof error->message - used, format, args);
    va_end(args);
}

static uint64_t divide_up(uint64_t value, uint64_t divisor)
{
    return (value + divisor - 1) / divisor;
}

static bool check_description(uint32_t rows, uint32_t columns, const spvl_matrix_format *format,
                              const char *subject, spvl_matrix_error *error)
{
    const number_format *number = format ? number_format_of(format->type) : NULL;
    if (!format)
        explain(error, subject, "has no format");
    else if (rows == 0 || columns == 0)
        explain(error, subject, "is %" PRIu32 " by %" PRIu32 ", but needs at least 1 row and 1 column", rows,
                columns);
    else if (!number || number->is_packed)
        explain(error, subject, "has type %u, which is no spvl_matrix_type", (unsigned)format->type);
    else if ((unsigned)format->layout > SPVL_MATRIX_COLUMN_MAJOR && !layout_is_optimal(format->layout))
        explain(error, subject, "has layout %u, which is no spvl_matrix_layout", (unsigned)format->layout);
    else
        return true;
    return false;
}

static bool check_stride(const placement *p, uint64_t line_bytes, const char *subject,
                         spvl_matrix_error *error)
{
    if (p->line_step < line_bytes)
        explain(error, subject, "has a stride of %" PRIu64 " bytes, but a %s needs at least %" PRIu64,
                p->line_step, p->lines_are_columns ? "column" : "row", line_bytes);
    else if (p->line_step % p->number->size)
        explain(error, subject, "has a stride of %" PRIu64 " bytes, but %s needs a multiple of %d",
                p->line_step, p->number->name, p->number->size);
    else
        return true;
    return false;
}

static spvl_status place(uint32_t rows, uint32_t columns, const spvl_matrix_format *format,
                         const char *subject, placement *p, spvl_matrix_error *error)
{
    if (error)
        error->message[0] = '\0';
    if (!check_description(rows, columns, format, subject, error))
        return SPVL_ERROR_ARGUMENT;
    p->number = number_format_of(format->type);
    p->stored = layout_stored_format(p->number, layout_is_version_2(format->layout));
    p->lines_are_columns = format->layout == SPVL_MATRIX_COLUMN_MAJOR;
    uint64_t lines = p->lines_are_columns ? columns : rows;
    uint64_t line_bytes = (uint64_t)(p->lines_are_columns ? rows : columns) * p->stored->size;
    uint64_t pitch = format->stride ? format->stride : line_bytes;

    bool is_optimal = layout_is_optimal(format->layout);
    if (is_optimal) {
        lines = divide_up(lines, BAND_LINES) * BAND_LINES;
        pitch = line_bytes = divide_up(line_bytes, CHUNK_BYTES) * CHUNK_BYTES;
    }
    p->band_step = BAND_LINES * pitch;
    p->line_step = is_optimal ? CHUNK_BYTES : pitch;
    p->chunk_step = is_optimal ? TILE_BYTES : CHUNK_BYTES;
    if (!is_optimal && !check_stride(p, line_bytes, subject, error))
        return SPVL_ERROR_ARGUMENT;
    if (pitch > MAX_MATRIX_BYTES / lines) {
        explain(error, subject, "would take more than the limit of %" PRIu64 " bytes", MAX_MATRIX_BYTES);
        return SPVL_ERROR_LIMIT;
    }
    p->size = (size_t)(lines * pitch);
    p->least_size = (size_t)((lines - 1) * pitch + line_bytes);
    return SPVL_OK;
}

static size_t offset_of(const placement *p, uint32_t row, uint32_t column)
{
    uint64_t line = p->lines_are_columns ? column : row;
    uint64_t byte = (uint64_t)(p->lines_are_columns ? row : column) * p->stored->size;
    return (size_t)(line / BAND_LINES * p->band_step + line % BAND_LINES * p->line_step +
                    byte / CHUNK_BYTES * p->chunk_step + byte % CHUNK_BYTES);
}

static bool check_conversion(const number_format *from, const number_format *to, uint32_t layout,
                             spvl_matrix_error *error)
{
    bool are_convertible =
        from->is_float && to->is_float && from->size != to->size && from->size <= 4 && to->size <= 4;
    if (from != to && !are_convertible)
        explain(error, from->name,
                "cannot be converted to %s: the types must be equal, or one must be f32 or f16 and the other "
                "a narrower float",
                to->name);
    else if (number_is_fp8(to) && !layout_is_optimal(layout))
        explain(error, to->name, "can be written only as inferencing-optimal or training-optimal");
    else
        return true;
    return false;
}

/* E5M2 is the high byte of an f16, so even the payload of a NaN survives these two. */
static uint32_t read_float(const placement *p, const uint8_t *source)
{
    uint32_t bits = 0;
    for (uint32_t i = 0; i < p->stored->size; i++)
        bits |= (uint32_t)source[i] << 8 * i;
    if (p->stored == p->number)
        return bits;
    return p->number->code == SPVL_MATRIX_E5M2 ? bits >> 8 : number_convert(p->stored, p->number, bits);
}

static void write_float(const placement *p, uint8_t *destination, uint32_t bits)
{
    if (p->stored != p->number)
        bits = p->number->code == SPVL_MATRIX_E5M2 ? bits << 8 : number_convert(p->number, p->stored, bits);
    for (uint32_t i = 0; i < p->stored->size; i++)
        destination[i] = (uint8_t)(bits >> 8 * i);
}

static void convert_element(const placement *in, const uint8_t *source, const placement *out,
                            uint8_t *destination)
{
    if (in->number != out->number)
        write_float(out, destination, number_convert(in->number, out->number, read_float(in, source)));
    else if (in->stored != out->stored)
        write_float(out, destination, read_float(in, source));
    else
        memcpy(destination, source, out->stored->size);
}

static spvl_status check_buffers(const placement *in, const void *source, size_t source_size,
                                 const placement *out, const void *destination, size_t room,
                                 spvl_matrix_error *error)
{
    if (!source || source_size < in->least_size) {
        explain(error, "the source", "has %zu bytes, but needs %zu", source ? source_size : 0,
                in->least_size);
        return SPVL_ERROR_ARGUMENT;
    }
    if (room < out->size) {
        explain(error, "the destination", "has room for %zu bytes, but needs %zu", room, out->size);
        return SPVL_ERROR_TOO_SMALL;
    }
    uintptr_t from = (uintptr_t)source;
    uintptr_t to = (uintptr_t)destination;
    if (from < to + out->size && to < from + in->least_size) {
        explain(error, "the destination", "overlaps the source");
        return SPVL_ERROR_ARGUMENT;
    }
    return SPVL_OK;
}

spvl_status spvl_matrix_size(uint32_t rows, uint32_t columns, const spvl_matrix_format *format, size_t *size,
                             spvl_matrix_error *error)
{
    placement p;
    spvl_status status = place(rows, columns, format, "the matrix", &p, error);
    if (status == SPVL_OK)
        *size = p.size;
    return status;
}

spvl_status spvl_matrix_convert(uint32_t rows, uint32_t columns, const spvl_matrix_format *from,
                                const void *source, size_t source_size, const spvl_matrix_format *to,
                                void *destination, size_t *destination_size, spvl_matrix_error *error)
{
    placement in;
    placement out;
    spvl_status status = place(rows, columns, from, "the source", &in, error);
    if (status == SPVL_OK)
        status = place(rows, columns, to, "the destination", &out, error);
    if (status == SPVL_OK && !check_conversion(in.number, out.number, to->layout, error))
        status = SPVL_ERROR_ARGUMENT;
    if (status == SPVL_OK && destination)
        status = check_buffers(&in, source, source_size, &out, destination, *destination_size, error);
    if (status != SPVL_OK)
        return status;

    *destination_size = out.size;
    if (!destination)
        return SPVL_OK;
    memset(destination, 0, out.size);
    for (uint32_t row = 0; row < rows; row++)
        for (uint32_t column = 0; column < columns; column++)
            convert_element(&in, (const uint8_t *)source + offset_of(&in, row, column), &out,
                            (uint8_t *)destination + offset_of(&out, row, column));
    return SPVL_OK;
}

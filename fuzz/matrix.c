/* The matrix converter. An input is a description of two formats, then the source's bytes. */
#include "target.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    uint8_t layout, type, stride, stride_shift;
} format_bytes;

typedef struct {
    uint8_t rows, rows_shift, columns, columns_shift;
    format_bytes from, to;
    uint8_t shortfall; /* Of the destination. */
} description;

/* Mostly small, but any magnitude can be reached. */
static uint64_t scaled(uint8_t value, uint8_t shift)
{
    return shift < 192 ? value : ((uint64_t)value << (shift - 192)) - (shift & 1);
}

/* One value of each enumeration is out of range. */
static spvl_matrix_format format_of(format_bytes bytes)
{
    int layout = bytes.layout % 7, type = bytes.type % 14;
    return (spvl_matrix_format){
        (spvl_matrix_layout)(layout < 5 ? layout : SPVL_MATRIX_INFERENCING_OPTIMAL_V2 + layout - 5),
        (spvl_matrix_type)(type < 12 ? type : SPVL_MATRIX_E4M3 + type - 12),
        (size_t)scaled(bytes.stride, bytes.stride_shift)};
}

typedef struct {
    uint32_t rows, columns;
    spvl_matrix_format format;
    uint8_t *bytes;
    size_t size;
} matrix;

/* Into a buffer of exactly the size, so that the sanitizer sees any overrun. `bytes` is NULL on failure. */
static matrix convert(matrix from, spvl_matrix_format format, size_t shortfall)
{
    enum { LARGEST = 1 << 20 };
    matrix to = {from.rows, from.columns, format, NULL, 0};
    spvl_matrix_error error;
    spvl_status status = spvl_matrix_size(to.rows, to.columns, &format, &to.size, &error);
    insist((status == SPVL_OK) == !error.message[0], "the status and the message disagree");
    if (status != SPVL_OK || to.size > LARGEST)
        return to;
    size_t room = to.size > shortfall ? to.size - shortfall : 1, written = room;
    to.bytes = malloc(room);
    status = spvl_matrix_convert(to.rows, to.columns, &from.format, from.bytes, from.size, &format, to.bytes,
                                 &written, &error);
    insist((status == SPVL_OK) == !error.message[0], "the status and the message disagree");
    insist(status != SPVL_OK || (written == to.size && room == to.size), "the size is not the one promised");
    if (status != SPVL_OK) {
        free(to.bytes);
        to.bytes = NULL;
    }
    return to;
}

/* A change of layout alone loses nothing. */
static void check_round_trip(matrix original, spvl_matrix_layout layout)
{
    matrix other = convert(original, (spvl_matrix_format){layout, original.format.type, 0}, 0);
    matrix back = other.bytes ? convert(other, original.format, 0) : other;
    insist(!back.bytes || memcmp(back.bytes, original.bytes, original.size) == 0,
           "a round trip changed a matrix");
    free(other.bytes);
    free(back.bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    description d;
    if (size < sizeof d)
        return 0;
    memcpy(&d, bytes, sizeof d);
    matrix source = {(uint32_t)scaled(d.rows, d.rows_shift), (uint32_t)scaled(d.columns, d.columns_shift),
                     format_of(d.from), (uint8_t *)bytes + sizeof d, size - sizeof d};
    matrix result = convert(source, format_of(d.to), d.shortfall > 240 ? d.shortfall - 240U : 0);
    if (result.bytes)
        check_round_trip(result, source.format.layout);
    free(result.bytes);
    return 0;
}

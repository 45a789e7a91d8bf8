/* Converts a matrix in a file between the layouts and types that cooperative-vector shaders read. */
#include "common/escape.h"
#include "common/files.h"
#include "matrix/arguments.h"
#include "platform/output.h"
#include "platform/process.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static int fail(const char *subject, const char *message)
{
    print_error(stderr, subject, "%s", message);
    return EXIT_FAILURE;
}

/* NumPy's header: its magic string, a version from 1.0 to 3.0, and a length. */
enum { NPY_START_BYTES = 10 };

static bool is_npy(const file_data *data)
{
    return data->size >= NPY_START_BYTES && memcmp(data->bytes, "\x93NUMPY", 6) == 0 && data->bytes[6] >= 1 &&
           data->bytes[6] <= 3 && data->bytes[7] == 0;
}

/* The library takes a source of any sufficient size, but in a file a surplus means a wrong description. */
static int read_matrix(const request *r, file_data *data)
{
    size_t size = 0;
    size_t unpadded = 0;
    size_t line = 0;
    spvl_matrix_size(r->rows, r->columns, &r->from, &size, NULL);
    unpadded = size;
    if (r->from.stride && r->from.layout <= SPVL_MATRIX_COLUMN_MAJOR) {
        spvl_matrix_format tight = {SPVL_MATRIX_ROW_MAJOR, r->from.type, 0};
        spvl_matrix_size(1, r->from.layout == SPVL_MATRIX_ROW_MAJOR ? r->columns : r->rows, &tight, &line,
                         NULL);
        unpadded = size - r->from.stride + line;
    }

    int error = read_start_of_file(r->input, size + NPY_START_BYTES, data);
    if (error)
        print_error(stderr, r->input, "cannot read it: %s", error_text(error));
    else if (is_npy(data))
        print_error(stderr, r->input,
                    "this is a NumPy .npy file, which has a header, but the input must be raw elements; "
                    "write those with numpy.load(IN).tofile(OUT), which gives row-major");
    else if (data->size > size)
        print_error(stderr, r->input, "the file is too long: this matrix takes %zu bytes", size);
    else if (data->size != size && data->size != unpadded)
        print_error(stderr, r->input, "the file has %zu bytes, but this matrix takes %zu", data->size, size);
    else
        return KEEP_GOING;
    return EXIT_FAILURE;
}

static int write_matrix(const request *r, const file_data *data, size_t size)
{
    void *bytes = malloc(size);
    if (!bytes)
        return fail(r->output, "out of memory");
    spvl_matrix_error why;
    spvl_status status = spvl_matrix_convert(r->rows, r->columns, &r->from, data->bytes, data->size, &r->to,
                                             bytes, &size, &why);
    int error = status == SPVL_OK ? write_file(r->output, bytes, size) : 0;
    free(bytes);
    if (status != SPVL_OK)
        return fail(r->input, why.message);
    if (error)
        print_error(stderr, r->output, "cannot write it: %s", error_text(error));
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

static int run(const request *r)
{
    size_t size;
    spvl_matrix_error why;
    const spvl_matrix_format *from = r->has_from ? &r->from : &r->to;
    if ((!r->has_from && spvl_matrix_size(r->rows, r->columns, &r->to, &size, &why) != SPVL_OK) ||
        spvl_matrix_convert(r->rows, r->columns, from, NULL, 0, &r->to, NULL, &size, &why) != SPVL_OK)
        return fail(r->input ? r->input : PROGRAM, why.message);
    if (r->wants_size) {
        printf("%zu\n", size);
        return EXIT_SUCCESS;
    }
    file_data data = {0};
    int status = read_matrix(r, &data);
    if (status == KEEP_GOING)
        status = write_matrix(r, &data, size);
    free(data.bytes);
    return status;
}

int program_main(int argc, char **argv)
{
    request r = {0};
    int status = parse_arguments(argv + 1, argc - 1, &r);
    if (status == KEEP_GOING)
        status = run(&r);
    return fflush(stdout) == 0 ? status : fail("standard output", strerror(errno));
}

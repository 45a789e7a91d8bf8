/* The parts of the matrix converter's contract that the command line does not show. */
#include <spv-legalize-matrix.h>

#include <assert.h>
#include <string.h>

static const spvl_matrix_format floats = {SPVL_MATRIX_ROW_MAJOR, SPVL_MATRIX_F32, 0};
static const spvl_matrix_format halves = {SPVL_MATRIX_INFERENCING_OPTIMAL, SPVL_MATRIX_F16, 0};
static const float source[2][3] = {{1, 2, 3}, {4, 5, 6}};

static spvl_status convert(const void *from, size_t from_size, void *to, size_t *to_size)
{
    spvl_matrix_error why;
    spvl_status status = spvl_matrix_convert(2, 3, &floats, from, from_size, &halves, to, to_size, &why);
    assert((status == SPVL_OK) == (why.message[0] == '\0'));
    return status;
}

int main(void)
{
    uint16_t out[64];
    size_t size = 0;
    assert(convert(NULL, 0, NULL, &size) == SPVL_OK && size == 64);

    memset(out, 0xff, sizeof out);
    size = 63;
    assert(convert(source, sizeof source, out, &size) == SPVL_ERROR_TOO_SMALL && size == 63);
    size = sizeof out;
    assert(convert(source, sizeof source - 1, out, &size) == SPVL_ERROR_ARGUMENT);
    assert(convert(NULL, sizeof source, out, &size) == SPVL_ERROR_ARGUMENT);
    assert(convert(out + 31, sizeof source, out, &size) == SPVL_ERROR_ARGUMENT);
    assert(out[0] == 0xffff);

    assert(convert(source, sizeof source, out, &size) == SPVL_OK && size == 64);
    assert(out[0] == 0x3c00 && out[3] == 0 && out[8] == 0x4400 && out[31] == 0 && out[32] == 0xffff);

    spvl_matrix_format packed = {SPVL_MATRIX_ROW_MAJOR, (spvl_matrix_type)1000491000, 0};
    spvl_matrix_format unknown = {(spvl_matrix_layout)4, SPVL_MATRIX_F16, 0};
    assert(spvl_matrix_size(2, 3, &packed, &size, NULL) == SPVL_ERROR_ARGUMENT);
    assert(spvl_matrix_size(2, 3, &unknown, &size, NULL) == SPVL_ERROR_ARGUMENT);
    assert(spvl_matrix_size(0, 3, &floats, &size, NULL) == SPVL_ERROR_ARGUMENT);
    return 0;
}

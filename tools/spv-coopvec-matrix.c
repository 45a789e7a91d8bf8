/* Converts a matrix in a file between the layouts and types that cooperative-vector shaders read. */
#include "common/escape.h"
#include "common/files.h"

#include <spv-legalize.h>

#include <errno.h>
#include <getopt.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_USAGE = 2, KEEP_GOING = -1 };

static const char program[] = "spv-coopvec-matrix";

static const char help[] =
    "Usage: spv-coopvec-matrix --rows R --columns C --from FORMAT --to FORMAT IN -o OUT\n"
    "       spv-coopvec-matrix --rows R --columns C --to FORMAT --size\n"
    "\n"
    "Converts a matrix for shaders whose cooperative vectors spv-legalize has lowered.\n"
    "IN and OUT hold raw little-endian elements. - is standard input or output.\n"
    "\n"
    "  --rows R           the number of rows, which is a multiply's M\n"
    "  --columns C        the number of columns, which is its K\n"
    "  --from FORMAT      how IN is laid out\n"
    "  --to FORMAT        how OUT is to be laid out\n"
    "  --size             print the size of OUT in bytes, and convert nothing\n"
    "  -o, --output OUT   the file to write\n"
    "  -h, --help         print this text\n"
    "  --version          print the version, and that of the optimal layouts\n"
    "\n"
    "FORMAT is LAYOUT:TYPE[:STRIDE].\n"
    "  LAYOUT  row-major column-major inferencing-optimal training-optimal\n"
    "  TYPE    f16 f32 f64 e4m3 e5m2 s8 s16 s32 s64 u8 u16 u32 u64\n"
    "  STRIDE  bytes from one row or column to the next; tight by default\n";

typedef struct {
    const char *name;
    int value;
} choice;

static const choice layouts[] = {
    {"row-major", SPVL_MATRIX_ROW_MAJOR},
    {"column-major", SPVL_MATRIX_COLUMN_MAJOR},
    {"inferencing-optimal", SPVL_MATRIX_INFERENCING_OPTIMAL},
    {"training-optimal", SPVL_MATRIX_TRAINING_OPTIMAL},
    {0},
};

static const choice types[] = {
    {"f16", SPVL_MATRIX_F16},   {"f32", SPVL_MATRIX_F32},
    {"f64", SPVL_MATRIX_F64},   {"e4m3", SPVL_MATRIX_E4M3},
    {"e5m2", SPVL_MATRIX_E5M2}, {"s8", SPVL_MATRIX_S8},
    {"s16", SPVL_MATRIX_S16},   {"s32", SPVL_MATRIX_S32},
    {"s64", SPVL_MATRIX_S64},   {"u8", SPVL_MATRIX_U8},
    {"u16", SPVL_MATRIX_U16},   {"u32", SPVL_MATRIX_U32},
    {"u64", SPVL_MATRIX_U64},   {0},
};

typedef struct {
    uint32_t rows, columns;
    spvl_matrix_format from, to;
    bool has_from, has_to, wants_size;
    const char *input, *output;
} request;

__attribute__((format(printf, 1, 2))) static int usage_error(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vprint_error(stderr, program, format, args);
    va_end(args);
    fprintf(stderr, "Try '%s --help'.\n", program);
    return EXIT_USAGE;
}

static int fail(const char *subject, const char *message)
{
    print_error(stderr, subject, "%s", message);
    return EXIT_FAILURE;
}

static int finish_printing(void)
{
    return fflush(stdout) == 0 ? EXIT_SUCCESS : fail("standard output", strerror(errno));
}

static int parse_number(const char *what, const char *text, uint32_t least, uint32_t *number)
{
    char *end;
    unsigned long long value = strtoull(text, &end, 10);
    if (text[0] < '0' || text[0] > '9' || *end || value < least || value > UINT32_MAX)
        return usage_error("%s is '%s', but must be a number from %u to %u", what, text, least, UINT32_MAX);
    *number = (uint32_t)value;
    return KEEP_GOING;
}

/* Reads one of `choices` up to the next colon, and leaves `*text` there. */
static const choice *parse_choice(const choice *choices, const char **text)
{
    size_t length = strcspn(*text, ":");
    for (; choices->name; choices++) {
        if (strlen(choices->name) == length && strncmp(choices->name, *text, length) == 0) {
            *text += length;
            return choices;
        }
    }
    return NULL;
}

static int parse_format(const char *whole, spvl_matrix_format *format)
{
    const char *text = whole;
    const choice *layout = parse_choice(layouts, &text);
    if (!layout)
        return usage_error("'%s' must start with row-major, column-major, inferencing-optimal or "
                           "training-optimal",
                           whole);
    text += *text == ':';
    const choice *type = parse_choice(types, &text);
    if (!type)
        return usage_error("'%s' needs a type after its layout: f16, f32, f64, e4m3, e5m2, s8, s16, s32, "
                           "s64, u8, u16, u32 or u64",
                           whole);
    uint32_t stride = 0;
    int status = *text ? parse_number("the stride", text + 1, 0, &stride) : KEEP_GOING;
    *format = (spvl_matrix_format){(spvl_matrix_layout)layout->value, (spvl_matrix_type)type->value, stride};
    return status;
}

static int take_option(request *r, int option, const char *word)
{
    switch (option) {
    case 'r':
        return parse_number("--rows", optarg, 1, &r->rows);
    case 'c':
        return parse_number("--columns", optarg, 1, &r->columns);
    case 'f':
        r->has_from = true;
        return parse_format(optarg, &r->from);
    case 't':
        r->has_to = true;
        return parse_format(optarg, &r->to);
    case 's':
        r->wants_size = true;
        return KEEP_GOING;
    case 'o':
        r->output = optarg;
        return KEEP_GOING;
    case 'h':
        fputs(help, stdout);
        return finish_printing();
    case 'v':
        printf("%s %s (matrix format %d)\n", program, spvl_version(), SPVL_MATRIX_FORMAT_VERSION);
        return finish_printing();
    case ':':
        return usage_error("%s needs a value", word);
    default:
        return usage_error("unknown option '%s'", word);
    }
}

static int parse_arguments(int argc, char **argv, request *r)
{
    static const struct option options[] = {
        {"rows", required_argument, NULL, 'r'},
        {"columns", required_argument, NULL, 'c'},
        {"from", required_argument, NULL, 'f'},
        {"to", required_argument, NULL, 't'},
        {"size", no_argument, NULL, 's'},
        {"output", required_argument, NULL, 'o'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    for (int option; (option = getopt_long(argc, argv, ":o:h", options, NULL)) != -1;) {
        int status = take_option(r, option, argv[optind - 1]);
        if (status != KEEP_GOING)
            return status;
    }
    if (!r->rows || !r->columns || !r->has_to)
        return usage_error("--rows, --columns and --to are all needed");
    if (r->wants_size)
        return optind < argc || r->output ? usage_error("--size takes no files") : KEEP_GOING;
    if (!r->has_from || !r->output || argc - optind != 1)
        return usage_error("a conversion needs --from, one input file and -o");
    r->input = argv[optind];
    return KEEP_GOING;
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

    int error = read_file(r->input, size, data);
    if (error == EFBIG)
        print_error(stderr, r->input, "the file is too long: this matrix takes %zu bytes", size);
    else if (error)
        print_error(stderr, r->input, "cannot read it: %s", strerror(error));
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
        print_error(stderr, r->output, "cannot write it: %s", strerror(error));
    return error ? EXIT_FAILURE : EXIT_SUCCESS;
}

int main(int argc, char **argv)
{
    guard_writes();
    request r = {0};
    int status = parse_arguments(argc, argv, &r);
    if (status != KEEP_GOING)
        return status;

    size_t size;
    spvl_matrix_error why;
    const spvl_matrix_format *from = r.has_from ? &r.from : &r.to;
    if ((!r.has_from && spvl_matrix_size(r.rows, r.columns, &r.to, &size, &why) != SPVL_OK) ||
        spvl_matrix_convert(r.rows, r.columns, from, NULL, 0, &r.to, NULL, &size, &why) != SPVL_OK)
        return fail(r.input ? r.input : program, why.message);
    if (r.wants_size) {
        printf("%zu\n", size);
        return finish_printing();
    }

    if (is_terminal_output(r.output))
        return usage_error("a matrix is binary data: write it to a file or a pipe, not to the terminal");
    file_data data = {0};
    status = read_matrix(&r, &data);
    if (status == KEEP_GOING)
        status = write_matrix(&r, &data, size);
    free(data.bytes);
    return status;
}

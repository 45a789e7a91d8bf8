/* Flags are written as for getopt_long, and so may be abbreviated. */
#include "matrix/arguments.h"

#include "common/escape.h"
#include "platform/process.h"

#include <stdlib.h>
#include <string.h>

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
    "  --version          print the version, and that of the default optimal layouts\n"
    "\n"
    "FORMAT is LAYOUT:TYPE[:STRIDE].\n"
    "  LAYOUT  row-major column-major inferencing-optimal training-optimal\n"
    "          For --coopvec-matrix-format=2: inferencing-optimal-v2 training-optimal-v2\n"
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
    {"inferencing-optimal-v2", SPVL_MATRIX_INFERENCING_OPTIMAL_V2},
    {"training-optimal-v2", SPVL_MATRIX_TRAINING_OPTIMAL_V2},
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

PRINTF_LIKE(1, 2) static int usage_error(const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vprint_error(stderr, PROGRAM, format, args);
    va_end(args);
    fprintf(stderr, "Try '%s --help'.\n", PROGRAM);
    return EXIT_USAGE;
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
        return usage_error("'%s' must start with row-major, column-major, inferencing-optimal, "
                           "training-optimal, inferencing-optimal-v2 or training-optimal-v2",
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

typedef struct {
    const char *name;
    bool takes_value, has_letter;
} flag;

/* No two start with the same letter. */
static const flag flags[] = {
    {"rows", true, false},  {"columns", true, false}, {"from", true, false}, {"to", true, false},
    {"size", false, false}, {"output", true, true},   {"help", false, true}, {"version", false, false},
};

static int take_flag(request *r, const flag *f, const char *value)
{
    switch (f->name[0]) {
    case 'r':
        return parse_number("--rows", value, 1, &r->rows);
    case 'c':
        return parse_number("--columns", value, 1, &r->columns);
    case 'f':
        r->has_from = true;
        return parse_format(value, &r->from);
    case 't':
        r->has_to = true;
        return parse_format(value, &r->to);
    case 's':
        r->wants_size = true;
        return KEEP_GOING;
    case 'o':
        r->output = value;
        return KEEP_GOING;
    case 'h':
        fputs(help, stdout);
        return EXIT_SUCCESS;
    default:
        printf("%s %s (matrix format %d)\n", PROGRAM, spvl_version(), SPVL_MATRIX_FORMAT_VERSION);
        return EXIT_SUCCESS;
    }
}

/* The flag that `word` names, or NULL. Sets `value` to the one within the word, or to NULL. */
static const flag *find_flag(const char *word, const char **value)
{
    bool is_long = word[1] == '-';
    const char *name = word + 1 + is_long;
    size_t length = is_long ? strcspn(name, "=") : 1;
    *value = name[length] ? name + length + is_long : NULL;
    for (size_t i = 0; length && i < sizeof flags / sizeof *flags; i++)
        if (strncmp(flags[i].name, name, length) == 0 && (is_long || flags[i].has_letter))
            return &flags[i];
    return NULL;
}

static int check_request(const request *r, int input_count)
{
    if (!r->rows || !r->columns || !r->has_to)
        return usage_error("--rows, --columns and --to are all needed");
    if (r->wants_size)
        return input_count || r->output ? usage_error("--size takes no files") : KEEP_GOING;
    if (!r->has_from || !r->output || input_count != 1)
        return usage_error("a conversion needs --from, one input file and -o");
    if (is_terminal_output(r->output))
        return usage_error("a matrix is binary data: write it to a file or a pipe, not to the terminal");
    return KEEP_GOING;
}

int parse_arguments(char **arguments, int count, request *r)
{
    int input_count = 0, status = KEEP_GOING;
    bool has_flags = true;
    for (int i = 0; i < count && status == KEEP_GOING; i++) {
        const char *word = arguments[i], *value;
        if (!has_flags || word[0] != '-' || !word[1]) {
            r->input = word;
            input_count++;
        } else if (strcmp(word, "--") == 0) {
            has_flags = false;
        } else {
            const flag *f = find_flag(word, &value);
            if (!f || (value && !f->takes_value))
                return usage_error("unknown option '%s'", word);
            bool needs_next = f->takes_value && !value;
            if (needs_next && i + 1 == count)
                return usage_error("%s needs a value", word);
            status = take_flag(r, f, needs_next ? arguments[++i] : value);
        }
    }
    return status == KEEP_GOING ? check_request(r, input_count) : status;
}

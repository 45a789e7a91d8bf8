/* Values from text. Each function returns NULL, or what it expected. */
#include "lower/spec_const/parse.h"

#include "matrix/number.h"
#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

static const char *parse_bool(const char *text, uint64_t *bits)
{
    *bits = strcmp(text, "true") == 0 || strcmp(text, "1") == 0;
    return *bits || strcmp(text, "false") == 0 || strcmp(text, "0") == 0 ? NULL : "true or false";
}

/* Hexadecimal may spell the bits of a negative number. A kernel's integers have no sign, so they take
 * either. */
static const char *parse_integer(ir_module *m, const ir_inst *type, const char *text, uint64_t *bits)
{
    uint64_t all_ones = ir_all_ones(ir_bit_width(type)), half = all_ones / 2 + 1;
    bool is_negative = *text == '-', is_signed = ir_signedness(type),
         has_negatives = is_signed || ir_is_kernel(m);
    const char *digits = text + (is_negative || *text == '+');
    bool is_hex = digits[0] == '0' && tolower((unsigned char)digits[1]) == 'x';
    char *end = NULL;
    errno = 0;
    uint64_t size = strtoull(digits, &end, is_hex ? 16 : 10), most = is_signed ? half - 1 : all_ones;
    *bits = is_negative ? 0 - size : size;
    uint64_t limit = is_negative ? (has_negatives ? half : 0) : is_hex ? all_ones : most;
    if (isdigit((unsigned char)*digits) && !*end && !errno && size <= limit)
        return NULL;
    return arena_printf(&m->arena, "an integer from %s%llu to %llu", has_negatives ? "-" : "",
                        has_negatives ? (unsigned long long)half : 0, (unsigned long long)most);
}

static const number_format *narrow_format(const ir_inst *type)
{
    static const number_format bfloat16 = {.size = 2, .fraction_bits = 7, .bias = 127, .largest = 0x7f7f};
    if (type->count == 1)
        return number_format_of(ir_bit_width(type) == 16 ? SpvComponentTypeFloat16NV
                                                         : SpvComponentTypeFloat32NV);
    /* By name, since older headers lack these enumerants. */
    const char *encoding = grammar_value_name("FPEncoding", ir_float_encoding(type));
    if (strcmp(encoding, "BFloat16KHR") == 0)
        return &bfloat16;
    if (strcmp(encoding, "Float8E4M3EXT") == 0)
        return number_format_of(SpvComponentTypeFloatE4M3NV);
    return strcmp(encoding, "Float8E5M2EXT") == 0 ? number_format_of(SpvComponentTypeFloatE5M2NV) : NULL;
}

/* Rounded to odd, so that rounding it again to fewer bits gives what rounding once would. */
static uint32_t to_odd_float(double value)
{
    float single = (float)value;
    uint32_t bits = 0;
    memcpy(&bits, &single, sizeof bits);
    if (!isfinite(single) || single == value || bits & 1)
        return bits;
    return fabs((double)single) < fabs(value) ? bits + 1 : bits - 1;
}

static const char *parse_float(const ir_inst *type, const char *text, uint64_t *bits)
{
    const char *out_of_range = "a number that its floating-point type can hold";
    char *end = NULL;
    errno = 0;
    double value = strtod(text, &end);
    if (end == text || *end || isspace((unsigned char)*text))
        return "a number, such as 0.5 or 1e-3";
    if (errno && isinf(value))
        return out_of_range;
    memcpy(bits, &value, sizeof *bits);
    const number_format *format = narrow_format(type);
    if (ir_bit_width(type) == 64 || !format)
        return ir_bit_width(type) == 64 ? NULL : "no value: its floating-point encoding is not supported";
    float single = strtof(text, NULL);
    uint32_t word = 0;
    memcpy(&word, &single, sizeof word);
    if (format->size < 4)
        word = number_convert(number_format_of(SpvComponentTypeFloat32NV), format, to_odd_float(value));
    *bits = word;
    uint32_t magnitude = word & (UINT32_MAX >> (33 - 8 * format->size));
    return isfinite(value) && magnitude > format->largest ? out_of_range : NULL;
}

const char *spec_parse(ir_module *m, const ir_inst *type, const char *text, uint64_t *bits)
{
    if (type->op == SpvOpTypeBool)
        return parse_bool(text, bits);
    if (type->op == SpvOpTypeInt)
        return parse_integer(m, type, text, bits);
    return parse_float(type, with_local_decimal_point(&m->arena, text), bits);
}

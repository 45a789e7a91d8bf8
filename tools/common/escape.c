#include "common/escape.h"

#include <stdbool.h>
#include <stdint.h>

/* The length of the UTF-8 sequence at `s`, or 0 if there is none. The locale must not decide this. */
static int decode(const unsigned char *s, uint32_t *code)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = *s < 0x80 ? 1 : *s < 0xC0 ? 0 : *s < 0xE0 ? 2 : *s < 0xF0 ? 3 : *s < 0xF8 ? 4 : 0;
    *code = length == 1 ? *s : *s & 0x7Fu >> length;
    for (int i = 1; i < length; i++) {
        if ((s[i] & 0xC0) != 0x80)
            return 0;
        *code = *code << 6 | (s[i] & 0x3F);
    }
    bool is_surrogate = *code >= 0xD800 && *code <= 0xDFFF;
    return *code < least[length] || *code > 0x10FFFF || is_surrogate ? 0 : length;
}

static bool is_control(uint32_t code)
{
    bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || reorders;
}

static void print_for_terminal(FILE *out, const char *text, bool keep_lines)
{
    for (const unsigned char *s = (const unsigned char *)text; *s;) {
        uint32_t code;
        int length = decode(s, &code);
        if (length && (!is_control(code) || (keep_lines && (code == '\n' || code == '\t')))) {
            fwrite(s, 1, (size_t)length, out);
            s += length;
        } else {
            fprintf(out, "\\x%02x", *s++);
        }
    }
}

void print_escaped(FILE *out, const char *text)
{
    print_for_terminal(out, text, false);
}

void print_escaped_lines(FILE *out, const char *text)
{
    print_for_terminal(out, text, true);
}

void print_json_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const unsigned char *s = (const unsigned char *)text; *s;) {
        uint32_t code;
        int length = decode(s, &code);
        if (!length || is_control(code))
            fprintf(out, "\\u%04x", length ? code : 0xFFFD);
        else if (code == '"' || code == '\\')
            fprintf(out, "\\%c", *s);
        else
            fwrite(s, 1, (size_t)length, out);
        s += length ? length : 1;
    }
    fputc('"', out);
}

void vprint_error(FILE *out, const char *subject, const char *format, va_list args)
{
    char message[8192];
    vsnprintf(message, sizeof message, format, args);
    print_escaped(out, subject);
    fputs(": error: ", out);
    print_escaped(out, message);
    fputc('\n', out);
}

void print_error(FILE *out, const char *subject, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    vprint_error(out, subject, format, args);
    va_end(args);
}

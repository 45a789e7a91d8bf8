#include "common/escape.h"

#include "platform/utf8.h"

#include <stdbool.h>
#include <stdint.h>

static bool is_control(uint32_t code)
{
    bool reorders = (code >= 0x2028 && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
    return code < 0x20 || (code >= 0x7F && code < 0xA0) || reorders;
}

static void print_for_terminal(FILE *out, const char *text, bool keep_lines)
{
    for (const unsigned char *s = (const unsigned char *)text; *s;) {
        uint32_t code;
        int length = utf8_decode(s, &code);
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
        int length = utf8_decode(s, &code);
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

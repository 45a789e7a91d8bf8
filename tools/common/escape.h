/* Printing text that came from a module, a file name or an argument, so that it stays text. */
#pragma once

#include "platform/compiler.h"

#include <stdarg.h>
#include <stdio.h>

/* Control codes, marks that reorder text, and bytes that are not UTF-8 become `\xNN`. */
void print_escaped(FILE *out, const char *text);
/* The same, but line breaks and tabs stay. */
void print_escaped_lines(FILE *out, const char *text);
/* With its quotes. A byte that is not UTF-8 becomes U+FFFD. */
void print_json_string(FILE *out, const char *text);

/* The line `SUBJECT: error: MESSAGE`, all of it escaped. The subject is a file, or the program's name. */
PRINTF_LIKE(3, 4) void print_error(FILE *out, const char *subject, const char *format, ...);
PRINTF_LIKE(3, 0) void vprint_error(FILE *out, const char *subject, const char *format, va_list args);

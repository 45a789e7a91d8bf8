/* A result as text. `file` is the input's name. */
#pragma once

#include <spv-legalize.h>

#include <stdio.h>

void print_diagnostics(FILE *out, const char *file, const spvl_result *result);
void print_snapshots(FILE *out, const spvl_result *result);
/* The line of --check. */
void print_changes(FILE *out, const char *file, const spvl_result *result);
void print_text_report(FILE *out, const char *file, const spvl_result *result);
/* One object on one line. */
void print_json_report(FILE *out, const char *file, const spvl_result *result);

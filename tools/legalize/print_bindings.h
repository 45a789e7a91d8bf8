/* The part of a report that tells the application what to supply. */
#pragma once

#include <spv-legalize.h>

#include <stdio.h>

/* A line for each resource that has moved or changed its kind, each host value and each frozen constant. */
void print_text_bindings(FILE *out, const spvl_result *result);
/* Three members of an open object, each after a comma. */
void print_json_bindings(FILE *out, const spvl_result *result);

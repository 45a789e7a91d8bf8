/* The command line of spv-coopvec-matrix. */
#pragma once

#include <spv-legalize.h>

#define PROGRAM "spv-coopvec-matrix"

/* Beside EXIT_SUCCESS and EXIT_FAILURE. */
enum { EXIT_USAGE = 2, KEEP_GOING = -1 };

typedef struct {
    uint32_t rows, columns;
    spvl_matrix_format from, to;
    bool has_from, has_to, wants_size;
    const char *input, *output;
} request;

/* Returns KEEP_GOING, or the exit status once help or an error has been printed. */
int parse_arguments(char **arguments, int count, request *r);

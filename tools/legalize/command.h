/* What the command line asks for. */
#pragma once

#include <spv-legalize.h>

#define PROGRAM "spv-legalize"

typedef enum { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2, EXIT_WOULD_CHANGE = 3 } exit_status;
typedef enum { REPORT_NONE, REPORT_TEXT, REPORT_JSON } report_format;

typedef struct {
    spvl_options *options;
    char **inputs;
    int input_count;
    const char *output;  /* Of a single file. */
    const char *out_dir; /* Of a batch. With --check neither is needed. */
    size_t jobs;         /* 0: one for each core. */
    bool check;
    report_format report;
} command;

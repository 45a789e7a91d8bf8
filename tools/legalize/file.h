/* One input, from its file to its output. The work and the printing are apart, so that a batch can work on
 * many inputs at once and still report them in order. */
#pragma once

#include "legalize/command.h"

typedef struct {
    const char *input, *output;
    int read_error, write_error;
    spvl_status status;
    spvl_result *result; /* NULL if nothing of it is to be printed. */
    bool is_for_terminal;
} file_outcome;

/* Prints nothing. `output` is not used under --check. */
file_outcome legalize_file(const command *c, const char *input, const char *output);

bool has_report(const file_outcome *o);
/* Prints what --check finds to standard output, and all else to standard error. Frees the result. */
exit_status report_outcome(const command *c, file_outcome *o);

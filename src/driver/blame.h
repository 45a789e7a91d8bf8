/* Says whose fault an invalid output is: the input's, a flag's or ours. */
#pragma once

#include "driver/job.h"

/* After report_invalid on the output: finds whether the input has the same fault, and adds the hint. */
void blame_input_or_us(job *j, ir_module *m, word_span output);
/* After an error that is known to be a pass's doing. */
void blame_pass(job *j, const char *name);

/* Validates modules for the job's target, and says whose fault an invalid one is. */
#pragma once

#include "driver/job.h"

bool is_valid_for_target(job *j, word_span module);

/* Records why `module` is invalid as the job's error. `m` holds the same module, to name the instruction. */
void report_invalid(job *j, ir_module *m, word_span module);
/* After report_invalid on the output: finds whether the input has the same fault, and adds the hint. */
void blame_input_or_us(job *j, ir_module *m, word_span output);
/* After an error that is known to be a pass's doing. */
void blame_pass(job *j, const char *name);

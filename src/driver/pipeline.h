/* Runs the passes. */
#pragma once

#include "driver/job.h"

/* Reads the job's input into the empty module, and runs the passes. Returns the output, which is the input
 * itself or else in the result's arena, or nothing after a diagnostic. */
word_span pipeline_run(job *j, ir_module *m);

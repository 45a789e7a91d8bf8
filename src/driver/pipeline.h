/* Runs the passes. */
#pragma once

#include "driver/job.h"

/* Reads the job's input into the empty module, and runs the passes. Returns the output, which is the input
 * itself or else in the result's arena, or nothing after a diagnostic. */
word_span pipeline_run(job *j, ir_module *m);
/* Only reads and verifies it, with the repairs that the verifier needs. False after a diagnostic. */
bool pipeline_read(job *j, ir_module *m);

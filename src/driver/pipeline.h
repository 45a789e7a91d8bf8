/* Runs the passes. */
#ifndef DRIVER_PIPELINE_H
#define DRIVER_PIPELINE_H

#include "driver/job.h"

typedef enum {
    PASS_ADDRESS_SPACE,
    PASS_LIFETIME,
    PASS_IMAGE,
    PASS_VECTOR_ELEMENT,
    PASS_COOPVEC,
    PASS_CAPABILITIES,
    SELECTABLE_PASS_COUNT, /* The rest run when an option of their own asks for them. */
    PASS_SPEC_CONST = SELECTABLE_PASS_COUNT,
    PASS_STRIP,
    PASS_OPTIMIZE,
    PASS_COUNT
} pass_number;

const spvl_info *pass_info(pass_number pass);

/* Reads the job's input into the empty module, and runs the passes. Returns the output, which is the input
 * itself or else in the result's arena, or nothing after a diagnostic. */
word_span pipeline_run(job *j, ir_module *m);

#endif

/* The state of one spvl_legalize. */
#ifndef DRIVER_JOB_H
#define DRIVER_JOB_H

#include "driver/options.h"
#include "driver/result.h"

typedef struct {
    option_values options;
    spvl_result *result;
    word_span input;
    diag diag;

    bool may_drop_dead_code, drops_dead_code; /* In a second attempt: see repair/dead_code.h. */
} job;

#endif

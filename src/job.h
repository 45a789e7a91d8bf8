/* The state of one spvl_legalize. */
#ifndef SPVL_JOB_H
#define SPVL_JOB_H

#include "options.h"
#include "result.h"

typedef struct {
    option_values options;
    spvl_result *result;
    word_span input;
    diag diag;

    bool may_drop_dead_code, drops_dead_code; /* In a second attempt: see lower/address_space/dead_code.h. */
} job;

#endif

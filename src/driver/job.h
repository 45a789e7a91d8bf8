/* The state of one spvl_legalize. */
#pragma once

#include "driver/options.h"
#include "driver/result.h"

typedef struct {
    option_values options;
    spvl_result *result;
    word_span input;
    diag diag;

    bool may_retry;     /* A PASS_ON_RETRY pass is selected, and applies to the input. */
    retry_state *retry; /* NULL in the first attempt. */
} job;

/* Works out from the options which passes run, and in what order. */
#pragma once

#include "driver/options.h"

typedef VEC(pass_run) pass_plan;

/* A second attempt also gets the PASS_ON_RETRY passes. */
pass_plan plan_passes(arena *a, const option_values *options, bool is_retry);
/* Whether the options let the pass run, on its occasion. */
bool plan_wants(const option_values *options, const pass *p);

/* Forms of `continue` and of continue constructs that are valid, but that SPIRV-Cross misreads. */
#pragma once

#include "analysis/nesting.h"
#include "opt/context.h"

/* It adds blocks, so `graph` and `nest` are stale afterward. */
void mend_continues(pass_context *c, ir_function *function, const cfg *graph, const nesting *nest);

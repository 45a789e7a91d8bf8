/* SPIRV-Cross declares a local ray query at its first use, even if a later use is out of that scope. */
#pragma once

#include "opt/context.h"

/* Makes such a query Private, as glslang makes every one. Leaves a query that is passed to a function. */
void keep_ray_queries_in_scope(pass_context *c, ir_function *function);

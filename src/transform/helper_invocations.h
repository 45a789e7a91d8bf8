/* Tells a fragment shader's helper invocations from the others.
 *
 * There an atomic does nothing and returns anything, so a compare-exchange loop might never end. */
#pragma once

#include "transform/pass.h"

/* Adds a Private Boolean that is true in a helper invocation, and returns it. Unlike the built-in, it can be
 * read in a function that other stages call too. 0 if the module has no fragment shader. */
ir_id track_helper_invocations(pass_context *c);

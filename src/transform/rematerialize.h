/* Repairs the uses of values after control flow has changed. */
#pragma once

#include "transform/pass.h"

/* Rematerializes each image in the blocks that use it. Where a definition no longer dominates a use, it
 * rematerializes a pointer, and passes any other value through a local. */
void rematerialize_uses(pass_context *c, ir_function *function);

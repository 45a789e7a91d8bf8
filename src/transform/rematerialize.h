/* Repairs the uses of values after control flow has changed. */
#pragma once

#include "transform/pass.h"

/* Rematerializes each image in the blocks that use it. Where a definition no longer dominates a use, it
 * rematerializes a pointer, and passes any other value through a local. */
void rematerialize_uses(pass_context *c, ir_function *function);
/* Does the same where a physical pointer is used past the end of the construct that makes it, or in its
 * loop's continue construct. SPIRV-Cross would have to declare it further out, and for GLSL it never does. */
void keep_physical_pointers_in_scope(pass_context *c, ir_function *function);

/* SPIRV-Cross forwards a load: it writes the load where its value is used, unless it sees a write to that
 * memory in between. These find the writes that it overlooks, and give the load's users a copy instead, for
 * which it declares a temporary. */
#pragma once

#include "analysis/nesting.h"
#include "opt/context.h"

/* It overlooks that a loop around the use writes later, ahead of the next trip. */
void copy_loads_into_loops(pass_context *c, ir_function *function, const nesting *nest);
/* It overlooks most writes to what a physical pointer addresses, and to an image that a callee has read. */
void copy_untracked_reads(pass_context *c, ir_function *function);

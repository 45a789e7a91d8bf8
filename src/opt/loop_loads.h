/* SPIRV-Cross may write a load where its value is used. It sees to it that no store stands between the two in
 * the text, but not that a loop around the use stores later, ahead of the next trip. It does declare a
 * temporary for a copy. */
#pragma once

#include "analysis/nesting.h"
#include "opt/context.h"

/* Gives the users of such a load a copy. */
void copy_loads_into_loops(pass_context *c, ir_function *function, const nesting *nest);

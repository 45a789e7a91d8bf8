/* SPIRV-Cross forwards a value: it writes the expression where the value is used, unless it sees that the
 * result could differ there. It overlooks writes to some memory, and that fewer invocations may take part:
 *
 *   SPIR-V:  old = p.x; p.x = 1; y = old;               GLSL:  p.x = 1; y = p.x;
 *            sum = subgroupAdd(x); y = c ? sum : 0;            y = c ? subgroupAdd(x) : 0; */
#pragma once

#include "opt/context.h"

/* Gives the users of such a value a copy. It uses `marks`. */
void copy_forwarded_values(pass_context *c, ir_function *function);

/* Replaces a variable's type with an array of words, and each access with arithmetic on its offsets.
 *
 *   Before:  uniform U { mat2 m; float f; };     After:  uniform U { uvec4 words[3]; };
 *            m[i][1]                                     uintBitsToFloat(words[i].y)
 *
 * Any layout has this form, and no byte moves. A uniform buffer becomes vectors of four words, since its
 * arrays need a stride of 16. Workgroup memory without a layout gets a word for each scalar. */
#pragma once

#include "transform/pass.h"

/* The variables are one piece of memory, and become one variable. Requires: name_variables. */
void make_raw(pass_context *c, ir_inst_vec variables);
/* The bytes that a variable's type reaches to, with a runtime array counted as empty. */
uint64_t extent_of(pass_context *c, const ir_inst *variable);

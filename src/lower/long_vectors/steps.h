/* The parts of the long-vectors pass that come before its vectors become arrays. */
#pragma once

#include "long_vector/lowering.h"

/* geometry.c: Length, Normalize and their like become dot products and element-wise operations. */
void expand_geometry(lowering *c);
/* uniform_blocks.c. False follows a diagnostic. */
bool flatten_uniform_blocks(lowering *c);

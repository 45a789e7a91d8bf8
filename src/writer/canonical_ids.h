/* Ids that follow from what they stand for, so that the same code has the same bytes in every module that has
 * it. */
#pragma once

#include "ir/ir.h"

/* Fills `numbers`, by old id, and returns the new bound. */
uint32_t number_canonically(ir_module *m, ir_id *numbers);

/* Takes run-time indices out of arrays of descriptors, and then the arrays themselves. */
#pragma once

#include "transform/pass.h"

/* Whether the variable is an array whose length is known now. */
bool has_fixed_length(const ir_module *m, const ir_inst *variable);
/* Makes each run-time index a choice among constant ones. An index out of range takes the last element.
 * Requires: pointer_name_descriptors. pointer_localize must follow, to turn the choices into branches. */
void expand_descriptor_indices(pass_context *c, ir_inst *variable);
/* After that: replaces the array with a variable for each element that is used, or with `keeps_all` for every
 * one. Returns them by index, with 0 for the others. They still have the array's binding. */
u32_vec split_descriptor_array(pass_context *c, ir_inst *variable, bool keeps_all);

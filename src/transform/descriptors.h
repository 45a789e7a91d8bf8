/* Edits of the variables that the application binds. */
#pragma once

#include "ir/ir.h"

/* This and add_descriptor_like keep track of where the resource was in the input. */
void set_binding(ir_module *m, ir_id variable, uint32_t binding);
/* A variable of the same class and decorations as `like`, listed wherever that is. Its name is that one's,
 * with the suffix. */
ir_id add_descriptor_like(ir_module *m, const ir_inst *like, ir_id pointee, const char *suffix);
/* The type with another element inside all its arrays. */
ir_id with_element(ir_module *m, ir_id type, ir_id element);
/* Loads from `variable` the descriptor at the indices that the load has in its own variable. */
ir_id load_same_element(ir_builder *b, const ir_inst *load, ir_id variable);

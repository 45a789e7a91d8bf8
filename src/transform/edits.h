/* Edits that keep the decorations that a value or a local needs. */
#pragma once

#include "ir/ir.h"

/* Whether NonUniform may be added. Globals are uniform, and RADV crashes on a NonUniform variable. */
bool takes_non_uniform(const ir_module *m, ir_id id);
/* An equal value that is decorated NonUniform. */
ir_id as_non_uniform(ir_builder *b, ir_id value);
/* Gives the users of `inst` the equal `value`, through a copy where NonUniform would be lost. */
void replace_value(ir_module *m, ir_inst *inst, ir_id value);
/* Gives the users of `inst` a copy that is made directly after it. For that SPIRV-Cross declares a temporary,
 * rather than write the instruction's expression where it is used. */
void copy_for_users(ir_module *m, ir_inst *inst);
/* ir_add_local, with the AliasedPointer that a variable needs if it holds physical pointers. */
ir_id add_local(ir_module *m, ir_function *function, ir_id pointee);
/* The same for a Private variable. */
ir_id add_private(ir_module *m, ir_id pointee);

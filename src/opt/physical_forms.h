/* Uses of physical pointers that are valid, but that a translator or a driver cannot take. */
#pragma once

#include "ir/ir.h"

/* Mesa refuses an access through OpUndef, even one that never runs. It takes a load of a local that is never
 * set. */
void load_undefined_pointers(ir_module *m, ir_inst *inst);

/* For Metal, SPIRV-Cross adds an OpPtrAccessChain's offset to the last subscript in its base, wherever that
 * is: `nodes[i].next + 1` becomes `nodes[i + 1].next`. So such a base goes through a local. */
void name_subscripted_base(ir_module *m, ir_inst *chain);

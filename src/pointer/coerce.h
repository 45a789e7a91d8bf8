/* Repairs an instruction whose pointers have taken their real types and storage classes. */
#pragma once

#include "ir/ir.h"

/* Converts whole values between layouts, fits memory operands to the class, and makes atomics on Function and
 * Private memory plain. May replace or remove the instruction. `was_private` says that its memory
 * operands were chosen for such memory. */
void coerce_access(ir_module *m, ir_inst *inst, bool was_private);
/* That last part alone: a load, the operation and a store. */
void coerce_atomic(ir_module *m, ir_inst *atomic);
/* Converts the arguments and results that differ from a signature in layout. */
void coerce_calls(ir_module *m, ir_function *function);

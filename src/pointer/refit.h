/* Mends an instruction whose pointers have taken their real types and storage classes. */
#ifndef SPVL_POINTER_REFIT_H
#define SPVL_POINTER_REFIT_H

#include "ir/builder.h"

/* Converts whole values between layouts, fits memory operands to the class, and makes atomics on Function and
 * Private memory plain. May replace or remove the instruction. `was_private` says that its memory
 * operands were chosen for such memory. */
void refit_access(ir_module *m, ir_inst *inst, bool was_private);
/* That last part alone: a load, the operation and a store. */
void refit_atomic(ir_module *m, ir_inst *atomic);
/* Converts the arguments and results that differ from a signature in layout. */
void refit_calls(ir_module *m, ir_function *function);
/* The value as one of `type`, which may differ in layout, and in whether booleans are integers. Reports any
 * other difference against `user`. */
ir_id refit_value(ir_builder *b, const ir_inst *user, ir_id value, ir_id type);

#endif

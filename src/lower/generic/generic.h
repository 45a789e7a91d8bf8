/* Gives the pointers of a kernel concrete storage classes. docs/passes/generic-pointers.md describes it.
 *
 *   Before:  %any = OpPtrCastToGeneric %ptr_Generic %local     After:  OpFunctionCall %f_for_Workgroup %local
 *            OpFunctionCall %f %any
 *
 * Requires:   physical addressing.
 * Guarantees: each pointer has its root's class. No Generic type remains if every class could be inferred, or
 *             if the target lacks Generic.
 * Leaves:     where the target has Generic, what is chosen at run time or comes from outside the module, the
 *             signatures of exported functions, and then the types of structs and arrays too. */
#ifndef LOWER_GENERIC_GENERIC_H
#define LOWER_GENERIC_GENERIC_H

#include "target/settings.h"

/* Returns false after a diagnostic. It edits nothing where there is nothing to do. */
bool generic_infer(ir_module *m, const pass_settings *settings);

#endif

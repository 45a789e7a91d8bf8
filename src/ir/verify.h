/* Establishes what passes rely on. The input is expected to be illegal, so the validator cannot do this. */
#ifndef SPVL_IR_VERIFY_H
#define SPVL_IR_VERIFY_H

#include "ir/module.h"

/* Every id that is used is defined, and is the kind of thing that its user needs; indices are in range; types
 * are finite and nest no deeper than IR_MAX_TYPE_DEPTH; calls match their callees in number. Whether the
 * types of pointers agree is left open, since passes mend that. Reports the first fault. */
bool ir_verify(ir_module *m);

/* So code may recurse on a type's members and elements, though not through its pointers. */
enum { IR_MAX_TYPE_DEPTH = 255 };

#endif

/* Establishes what passes rely on. The input is expected to be illegal, so the validator cannot do this.
 *
 * Guarantees: an id is defined before its use, in the same function or outside all, save where SPIR-V
 *             allows a forward reference. Operands are of the kind and shape that their instruction needs,
 *             indices into structs are in range, and types are finite and within the limits below.
 * Leaves:     what passes repair. Pointers may disagree in storage class, aggregates in layout, and handles
 *             in their details. Debug information is only known to name ids that exist.
 *
 * analysis/verify_flow.h checks what needs the control flow graph. */
#pragma once

#include "ir/operand_names.h"

/* Takes linear time, and reports the first fault. */
bool ir_verify(ir_module *m);

enum {
    /* So code may recurse on a type's members and elements, though not through its pointers. */
    IR_MAX_TYPE_DEPTH = 255,
    /* The validator recurses through pointers too. */
    IR_MAX_POINTER_DEPTH = 1023,
    /* The nodes of a type written out as a tree, with an array's element counted once. A struct of two
     * structs of two structs... is short to declare, and takes the validator exponential time. */
    IR_MAX_TYPE_PARTS = 1 << 18,
    /* The validator walks that tree anew for each value, so there is a limit on the sum over the large
     * ones. */
    IR_LARGE_VALUE_PARTS = 1 << 12,
    IR_MAX_VALUE_PARTS = 1 << 25,
    /* It also visits each element of an array in a shader's inputs or outputs. */
    IR_MAX_INTERFACE_LENGTH = 1 << 20,
};

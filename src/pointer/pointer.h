/* Makes logical pointers local, so that each use sees its root through access chains. docs/architecture.md
 * describes the points-to analysis behind it.
 *
 * Requires:   nothing. It does nothing to a module with physical addressing.
 * Guarantees: every logical pointer has its root's storage class and pointee type. Each pointer that the
 *             client asks for is made by access chains and OpImageTexelPointer alone. Its root is a variable,
 *             a parameter that receives a whole variable, or a parameter of an exported function. */
#pragma once

#include "transform/pass.h"

typedef enum {
    NEEDS_NOTHING,
    /* The pointer that the instruction makes must reach its uses through access chains and copies alone. */
    NEEDS_LOCAL_RESULT,
    /* Each pointer that it takes must come straight from a global variable. */
    NEEDS_GLOBAL_OPERANDS,
    /* Throughout the module, no descriptor may be passed or chosen: each use must name its variable. */
    NEEDS_NAMED_DESCRIPTORS,
} pointer_need;

/* What a client needs of one instruction's pointers. */
typedef pointer_need pointer_predicate(const ir_module *m, const ir_inst *inst);

/* With a NULL predicate it asks for the pointers and handles whose form the target forbids. It is quick where
 * there is nothing to do. Returns false after a diagnostic. */
bool pointer_localize(pass_context *c, pointer_predicate *predicate);
/* The same for NEEDS_NAMED_DESCRIPTORS. */
bool pointer_name_descriptors(pass_context *c);

/* The one mechanism that makes logical pointers local, so that each use sees its root through access chains.
 * docs/passes/address-space.md describes it.
 *
 * Requires:   nothing. It does nothing to a module with physical addressing.
 * Guarantees: every logical pointer has its root's storage class and pointee type. Each that was asked for
 *             comes, by access chains and OpImageTexelPointer alone, from a variable or from a parameter
 *             that stands for a whole one or belongs to an exported function. */
#ifndef SPVL_POINTER_POINTER_H
#define SPVL_POINTER_POINTER_H

#include "target/settings.h"

typedef enum {
    POINTER_ILLEGAL = 1 << 0,    /* Pointers and handles in forms that the target forbids. */
    POINTER_TEXELS = 1 << 1,     /* Those that come from OpImageTexelPointer. */
    POINTER_COMPONENTS = 1 << 2, /* Those to one component of a vector. */
    POINTER_ARRAYS = 1 << 3, /* Those to, or on the way to, an array in a buffer or in Workgroup memory. */
} pointer_demand;

/* `demands` is a set of the above. Quick where there is nothing to do. Returns false after a diagnostic. */
bool pointer_localize(ir_module *m, const pass_settings *settings, unsigned demands);

#endif

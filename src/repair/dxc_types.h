/* Repairs three places where DXC confuses a buffer with a pointer to it, or an array of buffers with one of
 * them. Inlining and dead code removal happen to hide them. Here they would break what the verifier promises
 * to every pass, so this part of address-space runs before it.
 *
 *   - A pointer to an array of counters is loaded as a pointer to one: the load gets the true type.
 *   - A pointer to an array of counters is stored as a pointer to one, and never loaded: the store goes.
 *   - A pointer is put in a struct's member that is typed as the buffer, and taken out again: the
 *     struct goes.
 *
 * Requires: only what the reader guarantees. */
#ifndef REPAIR_DXC_TYPES_H
#define REPAIR_DXC_TYPES_H

#include "ir/ir.h"

/* Returns how many it repaired. */
uint32_t repair_type_slips(ir_module *m);

#endif

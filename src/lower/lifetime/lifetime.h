/* Strips, repairs, replaces or computes OpLifetimeStart and OpLifetimeStop.
 *
 *   Before:  %bytes = OpBitcast %ptr_uchar %v     After:  OpLifetimeStart %v 0      (repaired)
 *            OpLifetimeStart %bytes 16                    OpStore %v %undef         (--lifetime=undef)
 *
 * Requires:   nothing.
 * Guarantees: a marker that remains has a Function pointer, and size 0 unless its pointee is void. A shader
 *             that loses its markers loses the Kernel and Addresses capabilities if only they needed them.
 * Leaves:     under `insert`, variables that have markers already, or whose address escapes. */
#ifndef SPVL_LOWER_LIFETIME_LIFETIME_H
#define SPVL_LOWER_LIFETIME_LIFETIME_H

#include "ir/outcome.h"
#include "target/settings.h"

/* Strips or repairs, before any pass can meet a cast that only a marker needed. */
ir_outcome lower_lifetime_early(ir_module *m, const pass_settings *settings);
/* Replaces or computes, once the variables and their types are final. */
ir_outcome lower_lifetime_late(ir_module *m, const pass_settings *settings);

#endif

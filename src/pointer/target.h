/* Chooses the policy for a module. */
#ifndef SPVL_POINTER_TARGET_H
#define SPVL_POINTER_TARGET_H

#include "ir/settings.h"
#include "pointer/policy.h"

/* Variable pointers of a class stay only if the module declares them, --avoid does not name them, every one
 * of them is legal as it stands, and none is among the `demands`. Sets `*is_demanded` if some pointer that is
 * among them, other than an illegal one, is not local. */
policy target_policy(ir_module *m, arena *a, const ir_settings *settings, unsigned demands,
                     bool *is_demanded);

#endif

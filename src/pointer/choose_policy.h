/* Chooses the policy for a module. */
#ifndef POINTER_CHOOSE_POLICY_H
#define POINTER_CHOOSE_POLICY_H

#include "pointer/policy.h"
#include "target/settings.h"

/* Variable pointers of a class stay only if the module declares them, --avoid does not name them, every one
 * of them is legal as it stands, and none is among the `demands`. Sets `*is_demanded` if some pointer that is
 * among them, other than an illegal one, is not local. */
policy choose_policy(ir_module *m, arena *a, const pass_settings *settings, unsigned demands,
                     bool *is_demanded);

#endif

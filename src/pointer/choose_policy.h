/* Chooses the policy for a module. */
#pragma once

#include "pointer/pointer.h"
#include "pointer/policy.h"

/* Variable pointers of a class stay only if the module declares them, --avoid does not name them, every one
 * of them is legal as it stands, and the predicate asks for none. Sets `*is_unmet` if the predicate asks for
 * something that does not hold yet. */
policy choose_policy(ir_module *m, arena *a, const pass_settings *settings, pointer_predicate *predicate,
                     bool *is_unmet);

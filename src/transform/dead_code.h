/* Dead-code elimination (DCE), at each scale. All of these take effects from analysis/effects.h, and roots
 * from analysis/roots.h. A use in debug information keeps nothing but types and constants, and one in an
 * interface list keeps nothing. */
#pragma once

#include "analysis/pointer_uses.h"
#include "transform/pass.h"

/* Deletes what edits have left unused since the last sweep, and what that leaves unused in turn. It follows
 * every pass. It never deletes what was unused in the input, or what the application or a linker can see. */
void sweep_dead_code(ir_module *m);
/* Deletes those of the pointers that nothing needs any more. */
void remove_unused_pointers(ir_module *m, const pointer_uses *derived);
/* Deletes the stores into a variable if nothing else uses it, and says whether that is so. */
bool remove_unread_stores(ir_module *m, const pointer_uses *derived);

/* Aggressive DCE of one function, with its dead selections and loops. prune_blocks must come before and
 * after. */
void remove_dead_instructions(pass_context *c, ir_function *function);
/* Across functions and Private variables, but with all control flow kept. Any module that verifies will do.
 */
void remove_dead_values(pass_context *c);
void remove_dead_functions(pass_context *c);
/* Variables, types, constants and imports, but for those that the settings preserve. */
void remove_dead_globals(pass_context *c);
/* The same, with all variables kept. */
void remove_dead_types_and_constants(pass_context *c);

/* The last resort for HLSL. DXC emits illegal code whose result nothing uses, and counts on legalization to
 * delete it, so a module from HLSL that cannot be made legal is tried once more with this step first.
 *
 * Requires:   nothing.
 * Guarantees: what remains is called, and has an effect or feeds one.
 * Leaves:     inputs and outputs, control flow, and what the --preserve options name. */
#ifndef REPAIR_DEAD_CODE_H
#define REPAIR_DEAD_CODE_H

#include "ir/outcome.h"
#include "target/settings.h"

ir_outcome lower_dead_code(ir_module *m, const pass_settings *settings);

#endif

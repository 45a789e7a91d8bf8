/* The roots of dead-code elimination: the functions and globals that stay whether or not anything uses them.
 */
#pragma once

#include "target/settings.h"

/* For a global, a function, or a variable of any class. */
bool is_root(ir_module *m, const ir_inst *def, preserved_set preserved);
/* The ids of the functions that an entry point, an export or a global reaches. It goes by use lists, and
 * reads no function's body. */
bitset live_functions(const ir_module *m, arena *a);

/* With an explicit layout, Workgroup variables overlay each other. */
static inline bool workgroup_variables_alias(ir_module *m)
{
    return ir_has_capability(m, SpvCapabilityWorkgroupMemoryExplicitLayoutKHR);
}

/* Whether a variable of this pointer type is one of those, and so has that layout. */
bool is_workgroup_block(const ir_module *m, ir_id pointer_type);

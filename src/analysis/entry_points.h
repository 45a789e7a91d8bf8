/* Which entry points use a global. The search goes up the use lists, and reads no function's body. */
#pragma once

#include "ir/ir.h"

/* The OpEntryPoints whose call trees use the id. */
ir_inst_vec entry_points_using(const ir_module *m, arena *a, ir_id id);
bool is_used_in_stage(const ir_module *m, arena *a, ir_id id, SpvExecutionModel stage);
bool has_stage(const ir_module *m, SpvExecutionModel stage);
/* Whether one entry point uses both. */
bool share_an_entry_point(const ir_module *m, arena *a, ir_id first, ir_id second);

/* --print-after: the module in assembly, between passes. */
#pragma once

#include "driver/job.h"
#include "driver/plan.h"

/* Whether --print-after names the pass, step or group. */
bool is_printed(const option_values *options, const pass *target);
/* Adds the module as it is now to the result. */
void take_snapshot(job *j, ir_module *m, const pass *after);
/* Takes the snapshots that are due once the plan's entry `index` has run. */
void take_due_snapshots(job *j, ir_module *m, const pass_plan *plan, uint32_t index);

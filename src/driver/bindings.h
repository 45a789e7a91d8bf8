/* The part of a result that tells the application what to supply. */
#pragma once

#include "driver/result.h"

/* Lists the output's resources, and what passes recorded in analysis/host_changes.h. It replaces the lists of
 * an earlier attempt. */
void result_set_bindings(spvl_result *result, ir_module *m, const pass_settings *settings);

/* Whether a value can make any difference to what a shader does. */
#ifndef SPVL_ANALYSIS_OBSERVED_H
#define SPVL_ANALYSIS_OBSERVED_H

#include "ir/ir.h"

/* Follows the values through computations, locals, arguments and results, and errs toward yes. `unobserved`
 * holds the ids that earlier calls have found to matter to nothing; it is of no use after a call has returned
 * true. */
bool is_observed(const ir_module *m, arena *a, map *unobserved, ir_id value);

#endif

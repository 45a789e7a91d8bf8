/* Instructions that take derivatives, and so cannot move under a branch on a selector. */
#pragma once

#include "target/settings.h"

bool derivatives_are_implicit(const ir_module *m, const ir_inst *inst);
/* Declares that arrays of sampled images are indexed with NonUniform, or reports that `inst` needs that. */
bool derivatives_require_non_uniform(ir_module *m, const pass_settings *settings, const ir_inst *inst);
/* Takes the derivatives before the sample, and passes them as its Grad. Leaves an instruction that has no
 * such form. */
void derivatives_make_explicit(ir_module *m, ir_inst *sample, ir_id sampled_image_type);

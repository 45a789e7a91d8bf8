/* Instructions that take derivatives, and so cannot move under a branch on a selector. */
#ifndef SPVL_POINTER_DERIVATIVES_H
#define SPVL_POINTER_DERIVATIVES_H

#include "ir/builder.h"
#include "ir/settings.h"

bool derivatives_are_implicit(const ir_module *m, const ir_inst *inst);
/* Whether arrays of sampled images may be indexed with NonUniform; if so, declares that they are. */
bool derivatives_allow_non_uniform(ir_module *m, const ir_settings *settings);
/* Takes the derivatives before the sample, and passes them as its Grad; or reports why it cannot. */
void derivatives_make_explicit(ir_module *m, ir_inst *sample, ir_id sampled_image_type);

#endif

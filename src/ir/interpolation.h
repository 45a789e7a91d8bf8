#ifndef SPVL_IR_INTERPOLATION_H
#define SPVL_IR_INTERPOLATION_H

#include "ir/kinds.h"

/* One of GLSL.std.450's three InterpolateAt* instructions, which read ops[2] and write nothing. */
static inline bool ir_is_interpolation(const ir_module *m, const ir_inst *inst)
{
    return inst->op == SpvOpExtInst && inst->ops[1] >= GLSLstd450InterpolateAtCentroid &&
           inst->ops[1] <= GLSLstd450InterpolateAtOffset && ir_ext_set_of(m, inst) == IR_SET_GLSL;
}

#endif

#ifndef SPVL_IR_LANGUAGE_H
#define SPVL_IR_LANGUAGE_H

#include "ir/module.h"

/* By its OpSource. Only HLSL's front ends count on legalization to delete and move code. */
static inline bool is_from_hlsl(const ir_module *m)
{
    IR_EACH(inst, &m->sections[IR_SOURCES])
        if (inst->op == SpvOpSource && inst->ops[0] == SpvSourceLanguageHLSL)
            return true;
    return false;
}

#endif

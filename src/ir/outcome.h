/* What a pass has done. */
#ifndef SPVL_IR_OUTCOME_H
#define SPVL_IR_OUTCOME_H

#include "ir/error.h"

typedef enum { IR_UNCHANGED, IR_CHANGED, IR_FAILED } ir_outcome;

/* For a pass that edits only where it must. `edits` is what `m->edits` was when the pass began. */
static inline ir_outcome ir_outcome_since(const ir_module *m, uint64_t edits)
{
    if (ir_failed(m))
        return IR_FAILED;
    return m->edits == edits ? IR_UNCHANGED : IR_CHANGED;
}

#endif

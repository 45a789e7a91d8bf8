#include "lower/address_space/front_end.h"

#include "lower/address_space/front_end_forms.h"

typedef struct {
    bool interpolation, offsets, interlock;
} needs;

static needs survey(const ir_module *m, const ir_settings *settings)
{
    needs found = {0};
    IR_EACH_FUNCTION(function, m)
        IR_EACH_BLOCK(block, function)
            IR_EACH(inst, &block->insts) {
                found.interpolation |= inst->op == SpvOpExtInst && interpolates_a_copy(m, inst);
                found.offsets |= inst->count > 3 && has_illegal_offset(m, settings, inst);
                found.interlock |= is_interlock_marker(inst);
            }
    return found;
}

bool mend_front_end_forms(ir_module *m, const ir_settings *settings)
{
    needs found = survey(m, settings);
    arena scratch = arena_make(m->pool);
    mend_debug_order(m, &scratch);
    if (found.interlock)
        mend_interlock(m, &scratch);
    bool ok = mend_descriptors(m, &scratch) &&
              (!found.interpolation || mend_interpolation(m, settings, &scratch)) &&
              (!found.offsets || mend_offsets(m, settings, &scratch));
    arena_release(&scratch);
    return ok;
}

#include "repair/address_space.h"

#include "lower/generic/generic.h"
#include "pointer/pointer.h"
#include "repair/front_end.h"

ir_outcome lower_address_space(ir_module *m, const pass_settings *settings)
{
    uint64_t edits = m->edits;
    if (ir_is_physical(m))
        generic_infer(m, settings);
    else if (pointer_localize(m, settings, POINTER_ILLEGAL))
        repair_front_end_forms(m, settings);
    return ir_outcome_since(m, edits);
}

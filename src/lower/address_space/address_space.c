#include "lower/address_space/address_space.h"

#include "ir/features.h"
#include "lower/address_space/front_end/front_end.h"
#include "lower/address_space/generic/generic.h"
#include "pointer/pointer.h"

ir_outcome lower_address_space(ir_module *m, const ir_settings *settings)
{
    uint64_t edits = m->edits;
    if (ir_is_physical(m))
        generic_infer(m, settings);
    else if (pointer_localize(m, settings, POINTER_ILLEGAL))
        mend_front_end_forms(m, settings);
    return ir_outcome_since(m, edits);
}

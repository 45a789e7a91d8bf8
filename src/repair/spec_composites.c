/* Turns an OpConstantComposite that has a specialization constant among its members into an
 * OpSpecConstantComposite. */
#include "transform/pass.h"
#include "transform/spec_values.h"

static void repair_composites(pass_context *c)
{
    IR_EACH(inst, &c->m->sections[IR_GLOBALS])
        c->m->rewrites += spec_repair_composite(c->m, inst);
}

const pass pass_spec_composites = {
    {"spec-composites", NULL, "makes a constant composite of specialization constants one too"},
    .run = repair_composites,
};

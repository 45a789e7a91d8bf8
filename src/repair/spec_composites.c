/* A constant composite with a specialization constant in it is one itself. */
#include "transform/pass.h"

static void repair_composites(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        if (inst->op != SpvOpConstantComposite && inst->op != SpvOpConstantCompositeReplicateEXT)
            continue;
        bool is_specialized = false;
        for (uint32_t i = 0; i < inst->count; i++)
            is_specialized |= ir_op_has(ir_op_of(m, inst->ops[i]), IR_OP_SPEC_CONSTANT);
        SpvOp op = inst->op == SpvOpConstantComposite ? SpvOpSpecConstantComposite
                                                      : SpvOpSpecConstantCompositeReplicateEXT;
        if (is_specialized)
            ir_rewrite(m, inst, op, inst->type, inst->ops, inst->count);
        m->rewrites += is_specialized;
    }
}

const pass pass_spec_composites = {
    {"spec-composites", NULL, "makes a constant composite of specialization constants one too"},
    .run = repair_composites,
};

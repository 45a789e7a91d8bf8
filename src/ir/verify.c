#include "ir/verify.h"

#include "ir/error.h"
#include "ir/kinds.h"
#include "ir/types.h"

static bool verify_ids(ir_module *m, const ir_inst *inst)
{
    if (inst->type && !ir_is_type(ir_def(m, inst->type)))
        return ir_error(m, DIAG_MALFORMED, inst, "the result type %s is not a type",
                        ir_id_text(m, inst->type));
    IR_EACH_ID_OPERAND(i, inst)
        if (!ir_def(m, inst->ops[i])->id)
            return ir_error(m, DIAG_MALFORMED, inst, "%s is used, but never defined",
                            ir_id_text(m, inst->ops[i]));
    return true;
}

static bool verify_call(ir_module *m, const ir_inst *call)
{
    const ir_inst *callee = ir_def(m, call->ops[0]);
    if (callee->op != SpvOpFunction)
        return ir_error(m, DIAG_MALFORMED, call, "the callee is not a function");
    if (ir_def(m, callee->ops[1])->count != call->count)
        return ir_error(m, DIAG_MALFORMED, call,
                        "the call and its callee differ in their number of arguments");
    return true;
}

static bool verify_list(ir_module *m, const ir_list *list)
{
    IR_EACH(inst, list)
        if (!verify_ids(m, inst) || (inst->op == SpvOpFunctionCall && !verify_call(m, inst)))
            return false;
    return true;
}

bool ir_verify(ir_module *m)
{
    for (int section = 0; section < IR_SECTION_COUNT; section++)
        if (!verify_list(m, &m->sections[section]))
            return false;
    IR_EACH_FUNCTION(function, m) {
        if (!verify_list(m, &function->head) || !verify_list(m, &function->tail))
            return false;
        IR_EACH_BLOCK(block, function)
            if (!verify_list(m, &block->head) || !verify_list(m, &block->insts))
                return false;
    }
    return true;
}

/* Tells legal forms of pointers and handles from illegal ones, one instruction at a time. */
#pragma once

#include "pointer/policy.h"

/* The type of a pointer or value that flows into the instruction is not the one that it declares. */
bool form_is_mistyped(const ir_module *m, const ir_inst *inst);
/* Whether the target forbids it, provided that its operands' types tell the truth. */
bool form_is_illegal(const policy *p, const ir_inst *inst);
bool form_is_legal_argument(const policy *p, ir_id argument, ir_id param_type);
/* Whether it makes a pointer or handle from its first operand, and touches no data. */
bool form_derives(const ir_module *m, const ir_inst *inst);

static inline bool form_compares_pointers(const ir_inst *inst)
{
    return inst->op == SpvOpPtrEqual || inst->op == SpvOpPtrNotEqual || inst->op == SpvOpPtrDiff;
}

/* The type of parameter `i` of a call's callee. */
static inline ir_id callee_param_type(const ir_module *m, const ir_inst *call, uint32_t i)
{
    return ir_def(m, ir_function_type(ir_def(m, ir_callee(call))))->ops[1 + i];
}

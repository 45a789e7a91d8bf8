#include "analysis/pointer_uses.h"
#include "analysis/effects.h"

static bool derives(const ir_module *m, const ir_inst *inst, bool arithmetic)
{
    if (!ir_is_pointer(m, inst->type))
        return false;
    if (inst->op == SpvOpCopyObject || ir_is_access_chain(inst))
        return true;
    return arithmetic && (inst->op == SpvOpBitcast || ir_is_ptr_access_chain(inst));
}

pointer_uses pointer_uses_of(const ir_module *m, arena *a, ir_inst *pointer, bool arithmetic)
{
    pointer_uses derived = {0};
    VEC_PUSH(a, &derived.pointers, pointer);
    VEC_EACH(i, &derived.pointers) {
        ir_id id = derived.pointers.items[i]->id;
        IR_EACH_USE(use, m, id) {
            int operand = ir_use_index(use);
            if (operand == 0 && use->user != pointer && derives(m, use->user, arithmetic))
                VEC_PUSH(a, &derived.pointers, use->user);
            else if (operand != IR_TYPE_USE && !ir_is_debug_info(m, use->user))
                VEC_PUSH(a, &derived.uses, (pointer_use){use->user, id, (uint32_t)operand});
        }
    }
    return derived;
}

pointer_usage pointer_usage_of(ir_module *m, const pointer_uses *derived)
{
    const pointer_usage anything = {true, true, true};
    pointer_usage usage = {0};
    for (uint32_t i = 1; i < derived->pointers.count; i++)
        if (!ir_is_access_chain(derived->pointers.items[i]))
            return anything;
    VEC_EACH(i, &derived->uses) {
        const ir_inst *user = derived->uses.items[i].user;
        if (is_simple_access(m, user, (int)derived->uses.items[i].operand))
            *(user->op == SpvOpLoad ? &usage.reads : &usage.writes) = true;
        else if (user->op != SpvOpEntryPoint && !ir_is_lifetime_marker(user))
            return anything;
    }
    return usage;
}

#include "analysis/pointer_uses.h"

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

bool remove_unused_pointers(ir_module *m, const pointer_uses *derived)
{
    bool removed = false;
    for (uint32_t i = derived->pointers.count; i-- > 0;) {
        ir_inst *pointer = derived->pointers.items[i];
        if (ir_is_removed(pointer) || ir_is_needed(m, pointer->id))
            continue;
        ir_discard(m, pointer);
        removed = true;
    }
    return removed;
}

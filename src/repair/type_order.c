/* Puts each type after those that it names. Where a struct leads back to itself through an address, that gets
 * the OpTypeForwardPointer which it lacks. Requires: only what the reader guarantees. */
#include "support/bitset.h"
#include "transform/pass.h"

static bool has_misplaced_type(pass_context *c)
{
    ir_module *m = c->m;
    bitset known = bitset_make(&c->scratch, m->bound);
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        if (inst->op == SpvOpTypeForwardPointer)
            bitset_add(known, ir_forward_pointer(inst));
        IR_EACH_ID_OPERAND(i, inst)
            if (ir_is_type(inst) && !bitset_has(known, inst->ops[i]) &&
                ir_def(m, inst->ops[i])->list == inst->list)
                return true;
        bitset_add(known, inst->id);
    }
    return false;
}

static void announce(pass_context *c, ir_id type)
{
    ir_module *m = c->m;
    SpvStorageClass storage = ir_storage_of(m, type);
    bool is_address = ir_is_physical(m) || storage == SpvStorageClassPhysicalStorageBuffer;
    if (!is_address || ir_op_of(m, ir_pointee(m, type)) != SpvOpTypeStruct)
        return;
    IR_EACH_USE(use, m, type)
        if (use->user->op == SpvOpTypeForwardPointer)
            return;
    ir_list *globals = &m->sections[IR_GLOBALS];
    ir_insert(m, globals, globals->first, SpvOpTypeForwardPointer, 0, 0, WORDS(type, storage));
}

static void order_types(pass_context *c)
{
    if (!has_misplaced_type(c))
        return;
    ir_sort_globals(c->m);
    if (!has_misplaced_type(c))
        return;
    IR_EACH(inst, &c->m->sections[IR_GLOBALS])
        announce(c, inst->id);
    ir_sort_globals(c->m);
}

const pass pass_type_order = {
    {"type-order", NULL, "puts each type after those that it names"},
    .selection = PASS_WITH_ANY,
    .occasion = PASS_IF_MALFORMED,
    .run = order_types,
};

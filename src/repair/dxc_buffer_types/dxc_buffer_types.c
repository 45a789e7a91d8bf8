/* Repairs the places where DXC confuses a buffer with a pointer to it, or an array of buffers with one of
 * them. They would break what the verifier promises to every pass, so this runs where the verifier refuses a
 * module.
 *
 *   - A pointer to an array of counters is loaded as a pointer to one: the load gets the true type.
 *   - It is stored as a pointer to one: it gets the index of the buffer that is stored or returned beside it.
 *   - A pointer is put in a struct's member that is typed as the buffer: see dxc_initializer_lists.c.
 *   - Buffers are assigned to the elements of a local array: see dxc_buffer_arrays.c.
 *
 * Requires: only what the reader guarantees. */
#include "repair/dxc_buffer_types/dxc_buffer_arrays.h"
#include "repair/dxc_buffer_types/dxc_initializer_lists.h"
#include "transform/pass.h"

static bool repair_load(ir_module *m, ir_inst *load)
{
    if (ir_op_of(m, load->type) != SpvOpTypePointer)
        return false;
    ir_id held = ir_pointee_of(m, ir_pointer(load));
    if (!points_to_array_of(m, held, load->type))
        return false;
    ir_set_type(m, load, held);
    return true;
}

static bool is_only_stored_to(const ir_module *m, const ir_inst *variable)
{
    IR_EACH_USE(use, m, variable->id)
        if (use->user->op != SpvOpEntryPoint &&
            !(use->user->op == SpvOpStore && ir_use_index(use) == IR_POINTER))
            return false;
    return variable->op == SpvOpVariable;
}

/* The access chain that picks the buffer whose counter is being stored, or NULL. */
static const ir_inst *buffer_beside(const ir_module *m, const ir_inst *store)
{
    const ir_inst *before = store->prev, *after = store->next;
    while (before && (ir_is_debug(m, before) || before->id == ir_stored_value(store)))
        before = before->prev;
    while (ir_is_debug(m, after))
        after = after->next;
    ir_id buffer = after->op == SpvOpReturnValue ? ir_returned_value(after) : 0;
    if (!ir_is_pointer(m, ir_type_of(m, buffer)))
        buffer = before && before->op == SpvOpStore ? ir_stored_value(before) : 0;
    const ir_inst *chain = ir_def(m, buffer);
    return ir_is_access_chain(chain) && chain->count == 2 && ir_is_array(m, ir_pointee_of(m, ir_base(chain)))
               ? chain
               : NULL;
}

static bool repair_store(ir_module *m, ir_inst *store)
{
    const ir_inst *target = ir_def(m, ir_pointer(store));
    ir_id one = ir_pointee(m, target->type);
    if (!points_to_array_of(m, ir_type_of(m, ir_stored_value(store)), one))
        return false;
    if (is_only_stored_to(m, target)) {
        ir_remove(m, store);
        return true;
    }
    const ir_inst *buffer = buffer_beside(m, store);
    if (!buffer)
        return false;
    ir_builder b = ir_before(m, store);
    ir_id counter = IR_EMIT(&b, SpvOpAccessChain, one, ir_stored_value(store), ir_chain_index(buffer));
    ir_copy_decoration(m, buffer->id, counter, SpvDecorationNonUniform);
    ir_set_operand(m, store, IR_STORED_VALUE, counter);
    return true;
}

static bool repair(ir_module *m, ir_inst *inst)
{
    return (inst->op == SpvOpLoad && repair_load(m, inst)) ||
           (inst->op == SpvOpStore && repair_store(m, inst));
}

static void repair_buffer_types(pass_context *c)
{
    ir_rewrite_insts(c->m, repair);
    repair_buffer_arrays(c);
    pass_clear_scratch(c);
    repair_initializer_lists(c);
}

const pass pass_dxc_buffer_types = {
    {"dxc-buffer-types", NULL, "repairs the places where DXC confuses a buffer with a pointer to it"},
    .selection = PASS_WITH_ANY,
    .occasion = PASS_IF_MALFORMED,
    .applies = has_logical_addressing,
    .run = repair_buffer_types,
};

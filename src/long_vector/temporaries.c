/* glslang returns each vector through a variable of its own. Where vectors live in memory, that is a loop of
 * copies which no driver removes.
 *
 *   Before:  OpStore %temporary %result       After:  OpStore %v %result
 *            %copy = OpLoad %temporary
 *            OpStore %v %copy */
#include "long_vector/control.h"
#include "long_vector/steps.h"

static bool has_two_uses(const ir_module *m, ir_id id)
{
    const ir_use *first = ir_first_use(m, id);
    return first && first->next && !first->next->next;
}

static bool skip_temporary(ir_module *m, ir_inst *load)
{
    if (load->op != SpvOpLoad || load->count != 1 || !lv_is_vector_type(m, load->type) ||
        span_style_of(m, load->type) == SPAN_STRAIGHT)
        return false;
    const ir_inst *variable = ir_def(m, ir_pointer(load));
    ir_inst *store = load->prev;
    if (variable->op != SpvOpVariable || !ir_block_of(variable) || !has_two_uses(m, variable->id) || !store ||
        store->op != SpvOpStore || store->count != 2 || ir_pointer(store) != variable->id ||
        ir_type_of(m, ir_stored_value(store)) != load->type || ir_has_decorations(m, load->id))
        return false;
    ir_replace(m, load, ir_stored_value(store));
    ir_remove(m, store);
    return true;
}

void lv_skip_temporaries(lowering *c)
{
    ir_rewrite_insts(c->m, skip_temporary);
}

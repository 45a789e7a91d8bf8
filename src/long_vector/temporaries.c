/* glslang returns each vector through a variable of its own. Where vectors live in memory, that is a loop of
 * copies which no driver removes.
 *
 *   Before:  OpStore %temporary %result       After:  OpStore %v %result
 *            %copy = OpLoad %temporary
 *            OpStore %v %copy
 *
 * Where they live in registers, each trip through a variable builds the array and takes it apart again. So
 * there, any local that lives within one block is passed over. */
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

/* Whether all its uses are in the block, and load or store it whole. */
static bool lives_in_block(ir_module *m, const ir_inst *variable, const ir_block *block)
{
    ir_id type = ir_pointee(m, variable->type);
    if (!ir_is_local_variable(variable) || !lv_is_vector_type(m, type) ||
        span_style_of(m, type) != SPAN_STRAIGHT || ir_has_decorations(m, variable->id))
        return false;
    IR_EACH_USE(use, m, variable->id) {
        const ir_inst *user = use->user;
        bool is_plain = user->op == SpvOpLoad
                            ? user->type == type && !ir_load_mask(user) && !ir_has_decorations(m, user->id)
                            : user->op == SpvOpStore && ir_type_of(m, ir_stored_value(user)) == type &&
                                  !ir_store_mask(user);
        if (!is_plain || ir_block_of(user) != block)
            return false;
    }
    return true;
}

/* One that is loaded first may hold a value from an earlier trip of a loop, and stays. */
static void forward_stores(lowering *c)
{
    const ir_id stays = UINT32_MAX;
    map held = {0}; /* By variable: the value that was stored last. */
    IR_EACH_FUNCTION(function, c->m)
        IR_EACH_BLOCK(block, function)
            IR_EACH_SAFE(inst, &block->insts) {
                if (inst->op != SpvOpLoad && inst->op != SpvOpStore)
                    continue;
                ir_id pointer = ir_pointer(inst), value = map_get(&held, pointer);
                if (value == stays)
                    continue;
                if (!value &&
                    (inst->op == SpvOpLoad || !lives_in_block(c->m, ir_def(c->m, pointer), block))) {
                    map_put(&c->scratch, &held, pointer, stays);
                } else if (inst->op == SpvOpLoad) {
                    ir_replace(c->m, inst, value);
                } else {
                    map_put(&c->scratch, &held, pointer, ir_stored_value(inst));
                    ir_remove(c->m, inst);
                }
            }
}

void lv_skip_temporaries(lowering *c)
{
    ir_rewrite_insts(c->m, skip_temporary);
    if (c->dialect == VECTORS_COOPERATIVE)
        forward_stores(c);
}

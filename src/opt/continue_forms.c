#include "opt/continue_forms.h"

#include "transform/equal_targets.h"

/* SPIRV-Cross leaves out a `continue` from a block that every iteration reaches, even if that block heads a
 * selection and more code follows. So the `continue` gets an arm of its own. */
static void continue_from_arms(ir_module *m, const cfg *graph, const nesting *nest)
{
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        const cfg_node *node = &graph->nodes[i];
        const ir_inst *merge = ir_merge_if(node->block, SpvOpSelectionMerge);
        for (uint32_t k = 0; merge && k < node->succ_count; k++)
            if (nest[node->succs[k]->index].continues && node->succs[k]->id != ir_merge_label(merge))
                ir_split_edge(m, node->block, node->succs[k]);
    }
}

/* SPIRV-Cross writes a switch that has no case as `do {} while (false)`, which would catch a `continue`. */
static void add_cases_around_continues(ir_module *m, const cfg *graph, const nesting *nest)
{
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        const cfg_node *target = &graph->nodes[i];
        for (uint32_t k = 0; nest[i].continues && k < target->pred_count; k++) {
            const ir_block *from = target->preds[k];
            const ir_block *around = ir_is_loop_header(from) ? NULL : nest[from->index].breakable;
            for (; around && !ir_is_loop_header(around); around = nest[around->index].breakable) {
                ir_inst *branch = ir_terminator(around);
                if (branch->count == 2)
                    become_switch_of_one_case(m, branch, branch->ops[IR_DEFAULT_LABEL]);
            }
        }
    }
}

static bool is_used_only_in_continues(const ir_module *m, const nesting *nest, const ir_inst *variable)
{
    bool is_used = false;
    IR_EACH_USE(use, m, variable->id) {
        const ir_block *block = ir_block_of(use->user);
        if (!block || ir_is_debug(m, use->user))
            continue;
        if (!nest[block->index].in_continue)
            return false;
        is_used = true;
    }
    return is_used;
}

/* SPIRV-Cross declares a variable where it is first stored, even in the last clause of a `for`. Inlining a
 * call there brings such variables. */
static void store_ahead_of_continues(pass_context *c, ir_function *function, const nesting *nest)
{
    ir_module *m = c->m;
    IR_EACH_LOCAL(variable, m, function) {
        ir_id type = ir_pointee(m, variable->type);
        if (ir_initializer(variable) || !is_plain_type(m, type) || ir_is_pointer(m, type) ||
            !is_used_only_in_continues(m, nest, variable))
            continue;
        ir_builder b = ir_before(m, ir_body_of(m, function->first));
        ir_store(&b, variable->id, ir_const_null(m, type));
    }
}

void mend_continues(pass_context *c, ir_function *function, const cfg *graph, const nesting *nest)
{
    store_ahead_of_continues(c, function, nest);
    add_cases_around_continues(c->m, graph, nest);
    continue_from_arms(c->m, graph, nest);
}

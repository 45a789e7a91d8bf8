/* Turns a selection whose arms hold a few harmless instructions into OpSelect, unless it says DontFlatten.
 * Where the selection must stay, a phi of two values from before it still becomes one. */
#include "analysis/nesting.h"
#include "opt/constants.h"

enum { MOST_HOISTED = 4 }; /* From each arm. */

static bool is_harmless(const pass_context *c, const ir_inst *inst)
{
    return ir_op_has(inst->op, IR_OP_SPECULATABLE) &&
           !(decorations_of(c->m, inst->id) & (DECOR_NO_WRAP | DECOR_OTHER));
}

/* Where the edge from `header` to `arm` ends up, past an arm that can be hoisted. */
static ir_block *end_of_arm(pass_context *c, const cfg *graph, const nesting *nest, ir_block *arm)
{
    const ir_inst *last = ir_terminator(arm);
    if (cfg_node_of(graph, arm)->pred_count != 1 || last->op != SpvOpBranch || nest[arm->index].merges ||
        nest[arm->index].continues)
        return arm;
    uint32_t count = 0;
    for (const ir_inst *inst = arm->insts.first; inst != last; inst = inst->next)
        if (!ir_is_debug(c->m, inst) &&
            (++count > MOST_HOISTED || !is_harmless(c, inst) || !opt_number_type(c, inst->type).count))
            return arm;
    return ir_block_at(c->m, ir_branch_target(last));
}

static bool can_select(pass_context *c, const ir_inst *phi)
{
    return opt_number_type(c, phi->type).count && !(decorations_of(c->m, phi->id) & DECOR_OTHER);
}

static bool can_select_all(pass_context *c, const ir_block *join)
{
    IR_EACH_PHI(phi, c->m, join)
        if (!can_select(c, phi))
            return false;
    return true;
}

static void hoist(ir_builder *b, ir_block *arm)
{
    IR_EACH_SAFE(inst, &arm->insts)
        if (inst != ir_terminator(arm) && !ir_is_debug(b->m, inst))
            ir_move(b->m, inst, &b->block->insts, b->before);
    ir_remove_block(b->m, arm);
}

static void select_instead(ir_builder *b, ir_inst *phi, ir_id condition, ir_id true_label)
{
    ir_module *m = b->m;
    uint32_t first = ir_phi_label(phi) == true_label ? 0 : 2;
    condition = ir_condition_for(b, condition, phi->type);
    ir_rewrite(m, phi, SpvOpSelect, phi->type, WORDS(condition, phi->ops[first], phi->ops[2 - first]));
    ir_move(m, phi, &b->block->insts, b->before);
}

static bool may_flatten(const ir_inst *merge)
{
    return merge->op == SpvOpSelectionMerge &&
           !(ir_selection_control(merge) & SpvSelectionControlDontFlattenMask);
}

static void flatten(pass_context *c, const cfg *graph, const nesting *nest, ir_block *header)
{
    ir_module *m = c->m;
    ir_inst *branch = ir_terminator(header), *merge = ir_merge_of(header);
    if (branch->op != SpvOpBranchConditional || ir_if_true(branch) == ir_if_false(branch))
        return;
    if (merge ? !may_flatten(merge) : c->is_structured)
        return;
    ir_block *arms[] = {ir_block_at(m, ir_if_true(branch)), ir_block_at(m, ir_if_false(branch))};
    ir_block *join = end_of_arm(c, graph, nest, arms[0]);
    if (join != end_of_arm(c, graph, nest, arms[1]) || (merge && ir_merge_label(merge) != join->id) ||
        cfg_node_of(graph, join)->pred_count != 2 || !can_select_all(c, join))
        return;

    ir_builder b = ir_before(m, branch);
    ir_id true_label = arms[0] == join ? header->id : arms[0]->id;
    for (size_t i = 0; i < COUNT_OF(arms); i++)
        if (arms[i] != join)
            hoist(&b, arms[i]);
    for (ir_inst *phi; (phi = ir_next_in_run(m, join->insts.first, SpvOpPhi));)
        select_instead(&b, phi, ir_condition(branch), true_label);
    if (merge)
        ir_remove(m, merge);
    ir_rewrite(m, branch, SpvOpBranch, 0, &join->id, 1);
}

/* The one of the join's two predecessors that is reached only by the header's edge to `arm`, or NULL. */
static const ir_block *exit_of_arm(const cfg *graph, const ir_block *header, const ir_block *arm,
                                   const cfg_node *join)
{
    if (arm == join->block)
        return header;
    for (uint32_t i = 0; i < join->pred_count && cfg_node_of(graph, arm)->pred_count == 1; i++)
        if (cfg_dominates(graph, arm, join->preds[i]))
            return join->preds[i];
    return NULL;
}

static bool is_known_at(const ir_module *m, const cfg *graph, ir_id value, const ir_block *block)
{
    const ir_block *home = ir_block_of(ir_def(m, value));
    return !home || cfg_dominates(graph, home, block);
}

static void select_earlier_values(pass_context *c, const cfg *graph, const ir_block *header)
{
    ir_module *m = c->m;
    const ir_inst *branch = ir_terminator(header), *merge = ir_merge_of(header);
    if (!merge || !may_flatten(merge) || branch->op != SpvOpBranchConditional)
        return;
    ir_block *join = ir_block_at(m, ir_merge_label(merge));
    const cfg_node *node = cfg_node_of(graph, join);
    if (node->pred_count != 2)
        return;
    const ir_block *if_true = exit_of_arm(graph, header, ir_block_at(m, ir_if_true(branch)), node);
    const ir_block *if_false = exit_of_arm(graph, header, ir_block_at(m, ir_if_false(branch)), node);
    if (!if_true || !if_false || if_true == if_false)
        return;
    ir_inst_vec phis = {0};
    IR_EACH_PHI(phi, m, join)
        if (can_select(c, phi) && is_known_at(m, graph, ir_incoming(phi, if_true), header) &&
            is_known_at(m, graph, ir_incoming(phi, if_false), header))
            VEC_PUSH(&c->scratch, &phis, phi);
    ir_builder b = ir_before(m, ir_body_of(m, join));
    VEC_EACH(i, &phis)
        select_instead(&b, phis.items[i], ir_condition(branch), if_true->id);
}

static void convert_selections(pass_context *c, ir_function *function)
{
    const cfg *graph = cfg_of(c->m, function);
    const nesting *nest = nesting_of(c->m, &c->scratch, graph);
    for (uint32_t i = 0; i < graph->reachable_count; i++)
        select_earlier_values(c, graph, graph->nodes[i].block);
    for (uint32_t i = 0; i < graph->reachable_count; i++)
        if (graph->nodes[i].block->function)
            flatten(c, graph, nest, graph->nodes[i].block);
}

const pass pass_if_conversion = {
    {"if-conversion", NULL, "turns small selections into OpSelect"},
    .run_on_function = convert_selections,
    .phases = PHASE_BODY,
    .needs_branches = true,
};

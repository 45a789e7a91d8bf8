/* Turns a switch that has only a default, as inlining makes for an early return, into the `if` that breaks
 * out of it.
 *
 *   Before:  switch (0) { default: if (c) { a; break; } b; }     After:  if (c) a; else b; */
#include "analysis/nesting.h"
#include "opt/context.h"

/* The one conditional branch, directly in the switch, to which all of its breaks belong; or NULL. */
static ir_block *only_fork(const cfg *graph, const nesting *nest, const ir_block *header,
                           const ir_block *exit)
{
    const cfg_node *node = cfg_node_of(graph, exit);
    ir_block *fork = NULL;
    for (uint32_t i = 0; i < node->pred_count; i++) {
        ir_block *from = node->preds[i], *owner = branches_plainly(from) ? nest[from->index].header : from;
        if (owner == header)
            continue;
        if (!owner || (fork && fork != owner))
            return NULL;
        fork = owner;
    }
    bool is_fork = fork && nest[fork->index].header == header && !ir_is_loop_header(fork) &&
                   ir_terminator(fork)->op == SpvOpBranchConditional;
    return is_fork ? fork : NULL;
}

static void unwrap(pass_context *c, const cfg *graph, const nesting *nest, ir_block *header)
{
    ir_module *m = c->m;
    ir_inst *branch = ir_terminator(header), *merge = ir_merge_of(header);
    if (branch->op != SpvOpSwitch || branch->count != 2 || !merge)
        return;
    ir_block *fork = only_fork(graph, nest, header, ir_block_at(m, ir_merge_label(merge)));
    if (!fork)
        return;
    ir_inst *inner = ir_merge_of(fork);
    if (inner) {
        const cfg_node *rest = cfg_node_of(graph, ir_block_at(m, ir_merge_label(inner)));
        if (rest->pred_count > 1 ||
            (rest->pred_count && rest->preds[0] != fork && !branches_plainly(rest->preds[0])))
            return;
        ir_set_operand(m, inner, IR_MERGE_LABEL, ir_merge_label(merge));
        ir_remove(m, merge);
    } else {
        ir_move(m, merge, &fork->insts, ir_terminator(fork));
    }
    ir_rewrite(m, branch, SpvOpBranch, 0, &branch->ops[IR_DEFAULT_LABEL], 1);
}

static void unwrap_switches(pass_context *c, ir_function *function)
{
    if (!ir_may_hold(c->m, SpvOpSwitch))
        return;

    const cfg *graph = cfg_of(c->m, function);
    const nesting *nest = nesting_of(c->m, &c->scratch, graph);
    for (uint32_t i = 0; i < graph->reachable_count; i++)
        unwrap(c, graph, nest, graph->nodes[i].block);
}

const pass pass_unwrap_switches = {
    {"unwrap-switches", NULL, "turns a switch with only a default into an if"},
    .run_on_function = unwrap_switches,
    .phases = PHASE_BODY,
    .needs_branches = true,
    .cuts_edges = true,
};

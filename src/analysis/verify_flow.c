#include "analysis/verify_flow.h"

#include "analysis/cfg.h"

/* For one block. */
typedef struct {
    const ir_inst *phi;     /* The last that still waits for a value from it. */
    const ir_block *header; /* Whose merge block it is. */
    bool is_passed;         /* In the function's order. */
} block_state;

typedef struct {
    ir_module *m;
    bool is_shader;
    const cfg *graph; /* NULL in a function of one block that does not branch. */
    block_state *blocks;
    /* By id: 1 more than the index of its block, once the walk has passed its definition there. This is far
     * denser than the definitions, which ir_verify has found to come before their uses. */
    uint32_t *homes;
} flow;

#define MALFORMED(f, inst, ...) ir_error((f)->m, DIAG_MALFORMED, (inst), __VA_ARGS__)

static bool verify_dominance(flow *f, const ir_inst *user, ir_id id, const ir_block *place)
{
    const ir_block *home = ir_block_of(ir_def(f->m, id));
    if (!home || home == place || !cfg_is_reachable(f->graph, place) || cfg_dominates(f->graph, home, place))
        return true;
    return MALFORMED(f, user, "%s is not defined on every path to this use", ir_id_text(f->m, id));
}

static bool verify_phi(flow *f, const ir_inst *phi, const ir_block *block)
{
    if (!block->prev)
        return MALFORMED(f, phi, "the entry block cannot have a phi");
    const cfg_node *node = cfg_node_of(f->graph, block);
    if (phi->count != 2 * node->pred_count)
        return MALFORMED(f, phi, "the phi has %u values, but its block has %u predecessors", phi->count / 2,
                         node->pred_count);
    for (uint32_t i = 0; i < node->pred_count; i++)
        f->blocks[node->preds[i]->index].phi = phi;
    for (uint32_t i = 0; i < phi->count; i += 2) {
        const ir_block *from = ir_block_at(f->m, phi->ops[i + 1]);
        if (f->blocks[from->index].phi != phi)
            return MALFORMED(f, phi, "%s is not a predecessor, or is named twice",
                             ir_id_text(f->m, from->id));
        f->blocks[from->index].phi = NULL;
        if (!verify_dominance(f, phi, phi->ops[i], from))
            return false;
    }
    return true;
}

static bool verify_merge(flow *f, const ir_inst *merge, const ir_block *block)
{
    bool is_loop = merge->op == SpvOpLoopMerge;
    SpvOp branch = (SpvOp)merge->next->op;
    if (branch != SpvOpBranchConditional && branch != (is_loop ? SpvOpBranch : SpvOpSwitch))
        return MALFORMED(f, merge,
                         "the merge instruction does not stand directly before a branch of its kind");
    const ir_block *target = ir_block_at(f->m, ir_merge_label(merge));
    const ir_block *next = is_loop ? ir_block_at(f->m, ir_continue_label(merge)) : NULL;
    if (target == block || target == next || !target->prev || f->blocks[target->index].header)
        return MALFORMED(f, merge, "the merge block has another role too");
    f->blocks[target->index].header = block;
    if (!f->is_shader || !cfg_is_reachable(f->graph, block))
        return true;
    if (cfg_is_reachable(f->graph, target) && !cfg_dominates(f->graph, block, target))
        return MALFORMED(f, merge, "the merge block can be reached without passing its header");
    if (next && cfg_is_reachable(f->graph, next) && !cfg_dominates(f->graph, block, next))
        return MALFORMED(f, merge, "the continue target can be reached without passing its loop's header");
    return true;
}

static bool verify_edges(flow *f, const ir_block *block)
{
    const cfg_node *node = cfg_node_of(f->graph, block);
    if (node->idom && !f->blocks[node->idom->index].is_passed)
        return MALFORMED(f, block->head.last, "the block stands before %s, which dominates it",
                         ir_id_text(f->m, node->idom->id));
    f->blocks[block->index].is_passed = true;
    for (uint32_t i = 0; i < node->succ_count; i++) {
        const ir_block *target = node->succs[i];
        if (!target->prev)
            return MALFORMED(f, ir_terminator(block), "nothing may branch to the entry block");
        if (!f->is_shader || !cfg_is_reachable(f->graph, block) || target->index > block->index)
            continue;
        if (!ir_is_loop_header(target) || !cfg_dominates(f->graph, target, block))
            return MALFORMED(f, ir_terminator(block),
                             "the branch goes back to %s, which is not its loop's header",
                             ir_id_text(f->m, target->id));
    }
    return true;
}

static bool verify_operands(flow *f, const ir_inst *inst, const ir_block *block)
{
    IR_EACH_ID_OPERAND(i, inst) {
        uint32_t home = f->homes[inst->ops[i]];
        if (home && home != block->index + 1 && !verify_dominance(f, inst, inst->ops[i], block))
            return false;
    }
    return true;
}

static bool verify_block(flow *f, const ir_block *block)
{
    /* Debug instructions may stand before the label. */
    for (const ir_inst *inst = block->head.first; inst->op != SpvOpLabel; inst = inst->next)
        f->homes[inst->id] = block->index + 1;
    bool is_in_body = false;
    IR_EACH(inst, &block->insts) {
        if (block->prev) /* The entry block dominates every use. */
            f->homes[inst->id] = block->index + 1;
        bool is_variable = ir_is_variable(inst);
        if (is_variable && (is_in_body || block->prev))
            return MALFORMED(f, inst, "a variable must stand at the start of its function");
        if (inst->op == SpvOpPhi) {
            if (is_in_body)
                return MALFORMED(f, inst, "a phi must stand at the start of its block");
            if (!verify_phi(f, inst, block))
                return false;
            continue;
        }
        is_in_body = is_in_body || !(is_variable || ir_is_debug(f->m, inst));
        if ((inst->op == SpvOpSelectionMerge || inst->op == SpvOpLoopMerge) && !verify_merge(f, inst, block))
            return false;
        if (block->prev && !verify_operands(f, inst, block))
            return false;
    }
    return !f->graph || verify_edges(f, block);
}

static bool has_branches(const ir_function *function)
{
    SpvOp last = function->first ? (SpvOp)ir_terminator(function->first)->op : SpvOpNop;
    return function->first != function->last || last == SpvOpBranch || last == SpvOpBranchConditional ||
           last == SpvOpSwitch;
}

/* Most runs need no function's graph again, and the next function's can have its memory. */
static void forget_graph(ir_module *m, ir_function *function)
{
    pool_free(m->pool, function->cfg);
    function->cfg = NULL;
    function->cfg_is_current = false;
}

bool verify_flow(ir_module *m)
{
    flow f = {.m = m, .is_shader = !ir_is_kernel(m)};
    f.homes = pool_alloc(m->pool, (size_t)m->bound + 1, sizeof *f.homes);
    arena a = arena_make(m->pool);
    IR_EACH_FUNCTION(function, m) {
        f.graph = has_branches(function) ? cfg_of(m, function) : NULL;
        f.blocks = f.graph ? ARENA_ARRAY(&a, block_state, f.graph->count) : NULL;
        IR_EACH_BLOCK(block, function)
            if (!verify_block(&f, block))
                return false;
        arena_reset(&a);
        if (f.graph && function->next)
            forget_graph(m, function);
    }
    pool_free(m->pool, f.homes);
    arena_release(&a);
    return true;
}

/* Dominators come first in the graph's order, so one sweep finds every depth. */
static bool verify_function_nesting(ir_module *m, arena *a, const cfg *graph, uint32_t limit)
{
    uint32_t *depths = ARENA_ARRAY(a, uint32_t, graph->count); /* Plus 1, so that 0 is not yet known. */
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        const cfg_node *node = &graph->nodes[i];
        if (!depths[i])
            depths[i] = node->idom ? depths[node->idom->index] + (ir_merge_of(node->idom) != NULL) : 1;
        if (depths[i] - 1 > limit) {
            ir_error(m, DIAG_LIMIT, node->block->head.last, "control flow nests deeper than the limit of %u",
                     limit);
            return diag_hint(m->diag, "raise it with --max-control-flow-nesting-depth");
        }
        const ir_inst *merge = ir_merge_of(node->block);
        if (merge)
            depths[ir_block_at(m, ir_merge_label(merge))->index] = depths[i];
        if (merge && merge->op == SpvOpLoopMerge && ir_continue_label(merge) != node->block->id)
            depths[ir_block_at(m, ir_continue_label(merge))->index] = depths[i] + 1;
    }
    return true;
}

bool verify_nesting(ir_module *m, uint32_t limit)
{
    arena a = arena_make(m->pool);
    IR_EACH_FUNCTION(function, m) {
        uint32_t headers = 0;
        IR_EACH_BLOCK(block, function)
            headers += ir_merge_of(block) != NULL;
        if (headers > limit && !verify_function_nesting(m, &a, cfg_of(m, function), limit))
            return false;
    }
    arena_release(&a);
    return true;
}

/* Gives each switch a shape that WGSL has.
 *
 *   Before:  case 1: A;                After:  case 1: case 2:
 *            case 2: B; break;                     if (selector == 1) A;
 *                                                  B; break;
 *
 * A branch that leaves a loop from inside a switch sets a flag and leaves the switch, after which the flag is
 * tested: naga would leave only the switch. No code is copied.
 *
 * Guarantees: also that no case shares the default's block, that no case ends in OpUnreachable, and that a
 *             loop's merge block follows its continue construct. naga misreads each of those. */
#include "analysis/nesting.h"
#include "lower/webgpu/webgpu.h"

#include "transform/prune.h"
#include "transform/rematerialize.h"

/* `marks` gives each block with a back edge its loop header's label. */
typedef struct {
    pass_context *c;
    ir_function *function;
    const cfg *graph; /* From before the edits. */
    const nesting *nest;
} switch_shaper;

static switch_shaper shaper_for(pass_context *c, ir_function *function)
{
    pass_clear_scratch(c);
    const cfg *graph = cfg_of(c->m, function);
    for (uint32_t i = 0; i < graph->count; i++)
        for (uint32_t k = 0; k < graph->nodes[i].succ_count; k++)
            if (graph->nodes[i].succs[k]->index <= i && ir_is_loop_header(graph->nodes[i].succs[k]))
                pass_set_mark(c, graph->nodes[i].block->id, graph->nodes[i].succs[k]->id);
    return (switch_shaper){c, function, graph, nesting_of(c->m, &c->scratch, graph)};
}

static bool is_switch(const ir_block *block)
{
    return block && ir_terminator(block)->op == SpvOpSwitch && ir_merge_of(block);
}

/* A new block ahead of `target`, which takes all its edges but a back edge, and has no terminator yet. */
static ir_block *intercept(switch_shaper *s, ir_block *target)
{
    ir_module *m = s->c->m;
    demote_phis(m, target);
    ir_block *block = ir_add_block(m, s->function, target->prev);
    ir_inst_vec users = ir_users(m, &s->c->scratch, target->id);
    VEC_EACH(i, &users) {
        ir_inst *user = users.items[i];
        if (ir_op_has(user->op, IR_OP_TERMINATOR) && pass_mark(s->c, ir_block_of(user)->id) != target->id)
            ir_replace_operand(m, user, target->id, block->id);
    }
    return block;
}

/* ---- Leaving a loop from inside a switch */

/* Makes the block's branch to `after_loop` go to `merge`, and set the flag. A conditional branch goes there
 * directly, since without a merge instruction it is valid only as a break. */
static void redirect_exit(ir_module *m, ir_block *exit, ir_id after_loop, ir_id merge, ir_id leaves)
{
    ir_inst *branch = ir_terminator(exit);
    ir_builder b = ir_before(m, branch);
    ir_id is_taken = ir_const_bool(m, true), target = merge;
    if (branch->op == SpvOpSwitch) {
        b = ir_at_end(m, ir_add_block(m, exit->function, exit));
        IR_EMIT(&b, SpvOpBranch, 0, merge);
        target = b.block->id;
        b = ir_before(m, ir_terminator(b.block));
    } else if (branch->op == SpvOpBranchConditional && ir_if_true(branch) != ir_if_false(branch)) {
        is_taken = ir_condition(branch);
        if (ir_if_false(branch) == after_loop)
            is_taken = IR_EMIT(&b, SpvOpLogicalNot, ir_type_bool(m), is_taken);
    }
    ir_store(&b, leaves, is_taken);
    ir_replace_operand(m, branch, after_loop, target);
}

/* Returns the new merge block, which now leaves the loop. */
static ir_block *leave_switch_first(switch_shaper *s, ir_block *header, ir_block_vec exits,
                                    ir_block *after_loop)
{
    ir_module *m = s->c->m;
    demote_phis(m, after_loop);
    ir_block *old_merge = ir_block_at(m, ir_merge_label(ir_merge_of(header))),
             *merge = intercept(s, old_merge);
    ir_set_operand(m, ir_merge_of(header), IR_MERGE_LABEL, merge->id);
    ir_id leaves = ir_add_local(m, s->function, ir_type_bool(m));
    ir_builder b = ir_before(m, ir_terminator(header));
    ir_store(&b, leaves, ir_const_bool(m, false));
    VEC_EACH(i, &exits)
        redirect_exit(m, exits.items[i], after_loop->id, merge->id, leaves);
    b = ir_at_end(m, merge);
    IR_EMIT(&b, SpvOpBranchConditional, 0, ir_load(&b, leaves), after_loop->id, old_merge->id);
    m->rewrites++;
    return merge;
}

static void route_loop_exits(pass_context *c, ir_function *function)
{
    ir_module *m = c->m;
    switch_shaper s = shaper_for(c, function);
    ir_block_vec *exits =
        ARENA_ARRAY(&c->scratch, ir_block_vec, s.graph->count); /* By the switch's header. */
    for (uint32_t i = s.graph->reachable_count; i--;) {
        const cfg_node *node = &s.graph->nodes[i];
        if (!s.nest[i].loop)
            continue;
        ir_block *after_loop = ir_block_at(m, ir_merge_label(ir_merge_of(s.nest[i].loop)));
        ir_block *exit = exits[i].count ? leave_switch_first(&s, node->block, exits[i], after_loop) : NULL;
        for (uint32_t k = 0; k < node->succ_count; k++)
            exit = node->succs[k] == after_loop ? node->block : exit;
        if (exit && is_switch(s.nest[i].breakable))
            VEC_PUSH(&c->scratch, &exits[s.nest[i].breakable->index], exit);
    }
}

/* ---- Fallthrough */

enum { FIRST_CASE = IR_DEFAULT_LABEL + 1 };

/* Whether the switch goes to `target`, or `so_far` holds. That may be 0. */
static ir_id selects(ir_builder *b, const ir_inst *branch, ir_id target, ir_id so_far)
{
    bool is_default = ir_default_label(branch) == target;
    ir_id found = 0;
    for (uint32_t i = FIRST_CASE; i + 1 < branch->count; i += 2) {
        if ((branch->ops[i + 1] == target) == is_default)
            continue;
        ir_id test =
            with_constant(b, is_default ? SpvOpINotEqual : SpvOpIEqual, ir_selector(branch), branch->ops[i]);
        found = found ? binary(b, is_default ? SpvOpLogicalAnd : SpvOpLogicalOr, found, test) : test;
    }
    found = found ? found : ir_const_bool(b->m, true);
    return so_far ? binary(b, SpvOpLogicalOr, so_far, found) : found;
}

/* Each case but the last runs under a condition, and the next one's guard is its merge block. */
static void join_chain(switch_shaper *s, ir_block *header, ir_block_vec chain)
{
    ir_module *m = s->c->m;
    ir_inst *branch = ir_terminator(header);
    ir_block_vec guards = {0};
    VEC_EACH(i, &chain)
        VEC_PUSH(&s->c->scratch, &guards, intercept(s, chain.items[i]));
    ir_id has_started = 0;
    VEC_EACH(i, &chain) {
        ir_builder b = ir_at_end(m, guards.items[i]);
        if (i + 1 == chain.count) {
            IR_EMIT(&b, SpvOpBranch, 0, chain.items[i]->id);
            break;
        }
        has_started = selects(&b, branch, guards.items[i]->id, has_started);
        IR_EMIT(&b, SpvOpSelectionMerge, 0, guards.items[i + 1]->id, SpvSelectionControlMaskNone);
        IR_EMIT(&b, SpvOpBranchConditional, 0, has_started, chain.items[i]->id, guards.items[i + 1]->id);
    }
    for (uint32_t i = 1; i < guards.count; i++)
        ir_replace_operand(m, branch, guards.items[i]->id, guards.items[0]->id);
    m->rewrites++;
}

/* The case that falls into `target`, or NULL. */
static ir_block *case_before(const cfg *graph, const ir_block *header, const ir_block *target)
{
    const cfg_node *node = cfg_node_of(graph, target);
    for (uint32_t i = 0; i < node->pred_count; i++) {
        ir_block *block = node->preds[i];
        if (block == header || !cfg_dominates(graph, header, block) || cfg_dominates(graph, target, block))
            continue;
        while (cfg_node_of(graph, block)->idom != header)
            block = cfg_node_of(graph, block)->idom;
        return block;
    }
    return NULL;
}

static void join_fallthroughs(pass_context *c, ir_function *function)
{
    switch_shaper s = shaper_for(c, function);
    ir_block **next = ARENA_ARRAY(&c->scratch, ir_block *, s.graph->count);
    bool *is_fallen_into = ARENA_ARRAY(&c->scratch, bool, s.graph->count);
    for (uint32_t i = 0; i < s.graph->reachable_count; i++) {
        const cfg_node *node = &s.graph->nodes[i];
        if (!is_switch(node->block) || ir_case_words(c->m, ir_terminator(node->block)) != 1)
            continue;
        for (uint32_t k = 0; k < node->succ_count; k++) {
            ir_block *target = node->succs[k];
            ir_block *before = s.nest[target->index].header == node->block
                                   ? case_before(s.graph, node->block, target)
                                   : NULL;
            if (before && !next[before->index]) {
                next[before->index] = target;
                is_fallen_into[target->index] = true;
            }
        }
        for (uint32_t k = 0; k < node->succ_count; k++) {
            ir_block *first = node->succs[k];
            if (s.nest[first->index].header != node->block || !next[first->index] ||
                is_fallen_into[first->index])
                continue;
            ir_block_vec chain = {0};
            for (ir_block *block = first; block; block = next[block->index])
                VEC_PUSH(&c->scratch, &chain, block);
            join_chain(&s, node->block, chain);
        }
    }
}

/* ---- The rest */

static void drop_cases_of_default(ir_module *m, ir_inst *branch)
{
    u32_vec ops = {0};
    u32_vec_append(&m->arena, &ops, branch->ops, FIRST_CASE);
    for (uint32_t i = FIRST_CASE; i + 1 < branch->count; i += 2)
        if (branch->ops[i + 1] != ir_default_label(branch))
            u32_vec_append(&m->arena, &ops, &branch->ops[i], 2);
    if (ops.count != branch->count)
        ir_rewrite(m, branch, SpvOpSwitch, 0, ops.items, ops.count);
}

/* Tint gives a switch on a variable signed cases, and keeps a value in a variable whenever it sees fit. */
static void make_selector_signed(ir_module *m, ir_inst *branch)
{
    ir_builder b = ir_before(m, branch);
    ir_id selector = ir_selector(branch);
    if (branch->count > FIRST_CASE && !ir_signedness(ir_def(m, ir_type_of(m, selector))))
        ir_set_operand(m, branch, IR_SELECTOR, as_type(&b, selector, ir_type_int(m, 32, true)));
}

static void end_cases(pass_context *c, ir_function *function)
{
    ir_module *m = c->m;
    switch_shaper s = shaper_for(c, function);
    ir_id type = function->def->type;
    for (uint32_t i = 0; i < s.graph->count; i++) {
        ir_inst *last = ir_terminator(s.graph->nodes[i].block);
        if (last->op == SpvOpSwitch && ir_width(m, ir_type_of(m, ir_selector(last))) == 32) {
            drop_cases_of_default(m, last);
            make_selector_signed(m, last);
        }
        if (last->op != SpvOpUnreachable || !is_switch(s.nest[i].breakable) || s.nest[i].in_continue)
            continue;
        if (ir_op_of(m, type) == SpvOpTypeVoid)
            ir_rewrite(m, last, SpvOpReturn, 0, NULL, 0);
        else
            ir_rewrite(m, last, SpvOpReturnValue, 0, WORDS(ir_const_null(m, type)));
    }
}

/* `marks` gets the blocks that have been passed. */
static bool has_early_loop_merge(pass_context *c, const ir_function *function)
{
    pass_clear_scratch(c);
    IR_EACH_BLOCK(block, function) {
        pass_set_mark(c, block->id, 1);
        const ir_inst *last = ir_terminator(block);
        if (last->op == SpvOpBranchConditional && pass_mark(c, ir_if_true(last)) &&
            pass_mark(c, ir_if_false(last)))
            return true;
    }
    return false;
}

static void shape_switches(pass_context *c, ir_function *function)
{
    ir_module *m = c->m;
    bool has_switch = false;
    IR_EACH_BLOCK(block, function)
        has_switch |= is_switch(block);
    uint64_t edits = m->edits;
    if (has_switch) {
        prune_blocks(c, function);
        route_loop_exits(c, function);
        join_fallthroughs(c, function);
    }
    if (m->edits != edits) {
        prune_blocks(c, function);
        rematerialize_uses(c, function);
    }
    if (m->edits != edits || has_early_loop_merge(c, function))
        lay_out_blocks(c, function);
    if (has_switch)
        end_cases(c, function);
}

const pass pass_switches = {
    {"switches", NULL, "removes fallthrough, and breaks that leave a loop from inside a switch"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run_on_function = shape_switches,
};

/* Keeps a counted loop with a break recognizable as a `for`, the only loop that GLSL ES 1.00 has.
 *
 * A translator must assign to each phi on each edge that leads to it. That puts running values in the loop's
 * head, beside the step, and a phi after the loop makes the whole a `for (;;)`. So these values go back into
 * locals:
 *
 *   Before:  for (;;) {                                    After:  s = 0;
 *                if (i < 8) { t = s + w[i];                        for (int i = 0; i < 8; i++) {
 *                             if (t > x) { r = t; break; }             s += w[i];
 *                             s = t; i++; }                            if (s > x) break;
 *                else { r = s; break; } }                          }
 *
 * Leaves: modules with no vertex or fragment shader, and loops whose start or bound is not constant, which
 * that language lacks anyway. */
#include "analysis/entry_points.h"
#include "opt/constants.h"

typedef struct {
    pass_context *c;
    const cfg *graph;
    ir_block *header, *body, *continuing, *after;
    ir_block *entry; /* The header's other predecessor is `continuing`. */
    const ir_inst *counter;
} for_loop;

static bool is_phi_of(const ir_inst *inst, const ir_block *block)
{
    return inst->op == SpvOpPhi && ir_block_of(inst) == block;
}

/* The header holds only phis, and the test of a counter against a constant. */
static bool recognize(for_loop *l)
{
    ir_module *m = l->c->m;
    const ir_inst *merge = ir_merge_of(l->header), *branch = ir_terminator(l->header);
    const ir_inst *test = ir_def(m, ir_word(branch, IR_CONDITION));
    const cfg_node *node = cfg_node_of(l->graph, l->header);
    l->after = ir_block_at(m, ir_merge_label(merge));
    l->continuing = ir_block_at(m, ir_continue_label(merge));
    if (branch->op != SpvOpBranchConditional || ir_if_false(branch) != l->after->id ||
        node->pred_count != 2 || cfg_node_of(l->graph, l->after)->pred_count < 2 ||
        ir_is_loop_header(l->after) || !cfg_is_reachable(l->graph, l->continuing) ||
        ir_branch_target(ir_terminator(l->continuing)) != l->header->id)
        return false;
    l->body = ir_block_at(m, ir_if_true(branch));
    l->entry = node->preds[node->preds[0] == l->continuing];
    l->counter = ir_def(m, ir_word(test, IR_LEFT));
    for (const ir_inst *inst = l->header->insts.first; inst != merge; inst = inst->next)
        if (inst->op != SpvOpPhi && inst != test && !ir_is_debug(m, inst))
            return false;
    return cfg_node_of(l->graph, l->body)->pred_count == 1 && l->body != l->continuing &&
           is_phi_of(l->counter, l->header) && opt_is_constant(m, ir_incoming(l->counter, l->entry)) &&
           opt_is_constant(m, ir_word(test, IR_RIGHT)) && opt_has_one_user(l->c, test->id);
}

static void store_on_leaving(const for_loop *l, ir_block *block, ir_id local, ir_id value)
{
    ir_builder b = ir_before(l->c->m, ir_terminator(block));
    ir_store(&b, local, value);
}

/* As it is when control goes from `from` to the continue block. */
static ir_id before_continuing(const for_loop *l, ir_id value, const ir_block *from)
{
    const ir_inst *def = ir_def(l->c->m, value);
    return is_phi_of(def, l->continuing) ? ir_incoming(def, from) : value;
}

/* Whether the next trip's value can be stored ahead of the continue block. A block that may also break to
 * `result`, which may be NULL, must store the same for both. */
static bool can_store_in_body(const for_loop *l, ir_id next, const ir_inst *result)
{
    const ir_inst *def = ir_def(l->c->m, next);
    const cfg_node *node = cfg_node_of(l->graph, l->continuing);
    for (uint32_t i = 0; result && i < node->pred_count; i++) {
        ir_id leaving = ir_incoming(result, node->preds[i]);
        if (leaving && leaving != before_continuing(l, next, node->preds[i]))
            return false;
    }
    return ir_block_of(def) != l->continuing || def->op == SpvOpPhi;
}

/* A local that holds, whenever the header runs, what `value` is there. */
static ir_id mirror(const for_loop *l, ir_id value, const ir_inst *result)
{
    ir_module *m = l->c->m;
    const ir_inst *def = ir_def(m, value);
    bool varies = is_phi_of(def, l->header);
    ir_id local = add_local(l->c->m, l->header->function, def->type);
    ir_id next = varies ? ir_incoming(def, l->continuing) : value;
    ir_copy_precision(m, result ? result->id : value, local);
    store_on_leaving(l, l->entry, local, varies ? ir_incoming(def, l->entry) : value);
    const cfg_node *node = cfg_node_of(l->graph, l->continuing);
    if (can_store_in_body(l, next, result))
        for (uint32_t i = 0; i < node->pred_count; i++)
            store_on_leaving(l, node->preds[i], local, before_continuing(l, next, node->preds[i]));
    else
        store_on_leaving(l, l->continuing, local, next);
    return local;
}

static void become_load(ir_module *m, ir_inst *phi, ir_id local, ir_block *block)
{
    ir_move(m, phi, &block->insts, ir_body_of(m, block));
    ir_rewrite(m, phi, SpvOpLoad, phi->type, &local, 1);
}

/* Returns the local. */
static ir_id demote_result(const for_loop *l, ir_inst *result)
{
    ir_module *m = l->c->m;
    ir_id local = mirror(l, ir_incoming(result, l->header), result);
    for (uint32_t i = 0; i + 1 < result->count; i += 2) {
        const ir_inst *last = ir_before(m, ir_terminator(ir_block_at(m, result->ops[i + 1]))).before->prev;
        bool is_stored = last && last->op == SpvOpStore && ir_pointer(last) == local;
        if (result->ops[i + 1] != l->header->id && !is_stored)
            store_on_leaving(l, ir_block_at(m, result->ops[i + 1]), local, result->ops[i]);
    }
    become_load(m, result, local, l->after);
    return local;
}

/* A phi uses its value at the end of the predecessor. */
static bool is_use_under(const for_loop *l, const ir_inst *user, uint32_t operand, const ir_block *dominator)
{
    const ir_block *block =
        user->op == SpvOpPhi ? ir_block_at(l->c->m, user->ops[operand + 1]) : ir_block_of(user);
    return block && cfg_dominates(l->graph, dominator, block);
}

static bool is_only_used_in_body(const for_loop *l, const ir_inst *phi)
{
    IR_EACH_USE(use, l->c->m, phi->id)
        if (!is_use_under(l, use->user, (uint32_t)ir_use_index(use), l->body))
            return false;
    return true;
}

/* Makes the code after the loop take a running value through a phi of its own, as in loop-closed SSA. */
static void close_loop_over(const for_loop *l, const ir_inst *phi)
{
    ir_module *m = l->c->m;
    ir_id result = 0;
    ir_inst_vec users = ir_users(m, &l->c->scratch, phi->id);
    VEC_EACH(k, &users)
        IR_EACH_ID_OPERAND(i, users.items[k])
            if (users.items[k]->ops[i] == phi->id && is_use_under(l, users.items[k], i, l->after)) {
                result = result ? result : ir_new_id(m);
                ir_set_operand(m, users.items[k], i, result);
            }
    if (!result)
        return;
    const cfg_node *node = cfg_node_of(l->graph, l->after);
    u32_vec pairs = {0};
    for (uint32_t i = 0; i < node->pred_count; i++)
        u32_vec_append(&l->c->scratch, &pairs, WORDS(phi->id, node->preds[i]->id));
    ir_insert(m, &l->after->insts, l->after->insts.first, SpvOpPhi, phi->type, result, pairs.items,
              pairs.count);
    ir_copy_decorations(m, phi->id, result);
}

static void restore(const for_loop *l)
{
    ir_module *m = l->c->m;
    IR_EACH_PHI(phi, m, l->header)
        if (phi != l->counter)
            close_loop_over(l, phi);
    for (ir_inst *result; (result = ir_next_in_run(m, l->after->insts.first, SpvOpPhi));) {
        ir_id value = ir_incoming(result, l->header);
        bool is_as_precise =
            !(decorations_of(l->c->m, result->id) & ~decorations_of(l->c->m, value) & DECOR_RELAXED);
        ir_id local = demote_result(l, result);
        if (is_as_precise && is_phi_of(ir_def(m, value), l->header))
            pass_set_mark(l->c, value, local);
    }
    ir_inst_vec running = {0};
    IR_EACH_PHI(phi, m, l->header)
        if (phi != l->counter)
            VEC_PUSH(&l->c->scratch, &running, phi);
    VEC_EACH(i, &running) {
        ir_inst *phi = running.items[i];
        if (is_only_used_in_body(l, phi))
            become_load(m, phi,
                        pass_mark(l->c, phi->id) ? pass_mark(l->c, phi->id) : mirror(l, phi->id, NULL),
                        l->body);
    }
}

static bool has_vertex_or_fragment_shader(const ir_module *m)
{
    return has_stage(m, SpvExecutionModelVertex) || has_stage(m, SpvExecutionModelFragment);
}

/* Of plain numbers, which a local of any module can hold. */
static bool has_plain_phis(pass_context *c, const ir_block *block)
{
    IR_EACH_PHI(phi, c->m, block)
        if (!opt_number_type(c, phi->type).count && ir_op_of(c->m, phi->type) != SpvOpTypeMatrix)
            return false;
    return true;
}

static void restore_for_loops(pass_context *c, ir_function *function)
{
    if (!ir_may_hold(c->m, SpvOpLoopMerge) || !has_vertex_or_fragment_shader(c->m))
        return;

    const cfg *graph = cfg_of(c->m, function);
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        for_loop l = {.c = c, .graph = graph, .header = graph->nodes[i].block};
        if (ir_is_loop_header(l.header) && recognize(&l) && has_plain_phis(c, l.header) &&
            has_plain_phis(c, l.after))
            restore(&l);
    }
}

const pass pass_for_loops = {
    {"for-loops", NULL, "keeps counted loops in the form that GLSL ES 1.00 needs"},
    .run_on_function = restore_for_loops,
    .phases = PHASE_FINISH,
    .needs_branches = true,
};

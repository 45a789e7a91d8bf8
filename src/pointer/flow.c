/* The order of the analysis: rounds, contexts and blocks. */
#include "pointer/flow.h"

#include "analysis/cfg.h"

/* With more cells than this over all its blocks, a function keeps one state for all of them. */
enum { MAX_STATE_CELLS = 1 << 20 };

enum { DEAD_ENTRY_CONTEXT = 1, SHARED_ENTRY_CONTEXT };

static void define_param(flow *f, context *c, const ir_inst *param, path_set *sets)
{
    if (!policy_leaves(f->policy, param->type))
        return;
    fact *own = flow_define(f, c, param);
    if (!sets) {
        own->sets[0] = set_of(&f->paths, path_of_root(&f->paths, param));
        own->is_direct = true;
        return;
    }
    memcpy(own->sets, sets, own->count * sizeof *sets);
    word_span members = set_members(&f->paths, sets[0]);
    path_op only = members.count == 1 ? path_at(&f->paths, members.words[0])->op : PATH_NONE;
    own->is_direct = policy_is_leaf(f->policy, param->type) && (only == PATH_GLOBAL || only == PATH_PASSED);
}

static void open_context(flow *f, context *c)
{
    c->status = CONTEXT_OPEN;
    uint32_t i = 0;
    IR_EACH_PARAM(param, c->function)
        define_param(f, c, param, c->arguments[i++]);
    if (!c->function->first)
        return;
    IR_EACH(inst, &c->function->first->insts)
        if (inst->op == SpvOpVariable && policy_leaves(f->policy, ir_pointee(f->m, inst->type)))
            flow_add_holder(f, c, path_of_root(&f->paths, inst));

    size_t blocks = cfg_of(f->m, c->function)->count;
    c->ignores_order = blocks * c->cells > MAX_STATE_CELLS;
    size_t kept = c->ignores_order ? 0 : blocks;
    c->states = pool_alloc(f->m->pool, (kept + 1) * c->cells, sizeof *c->states);
    c->state = c->states + kept * c->cells;
    memcpy(c->states, c->on_entry, c->root_cells * sizeof *c->states);
}

static void leave_block(flow *f, context *c, const cfg *graph, const cfg_node *node)
{
    for (uint32_t i = 0; i < node->succ_count && cfg_is_reachable(graph, node->block); i++) {
        uint32_t succ = node->succs[i]->index;
        c->has_loop |= succ <= node->block->index;
        for (uint32_t cell = 0; cell < c->cells && !c->ignores_order; cell++)
            flow_grow(f, c, &c->states[(size_t)succ * c->cells + cell], c->state[cell]);
    }
}

/* The budget grows with the module, and is far above what real shaders take. It stops sets that explode. */
static bool check_work(flow *f, const ir_inst *inst)
{
    if (++f->work < 30000000 + 64 * (uint64_t)f->m->bound)
        return true;
    ir_error(f->m, DIAG_LIMIT, inst,
             "the module's pointers have more access paths than the limit of the points-to analysis");
    return diag_hint(f->m->diag,
                     "choose among fewer resources, or put them in a descriptor array and index that");
}

/* One pass over the blocks, from where it paused. Returns a callee to wait for, or NULL. */
static context *continue_pass(flow *f, context *c)
{
    const cfg *graph = cfg_of(f->m, c->function);
    for (; c->block < graph->count; c->block++) {
        const cfg_node *node = &graph->nodes[c->block];
        if (!c->next) {
            c->next = node->block->insts.first;
            if (!c->ignores_order)
                memcpy(c->state, &c->states[(size_t)c->block * c->cells], c->cells * sizeof *c->state);
        }
        for (; c->next; c->next = c->next->next) {
            context *callee = c->next->op == SpvOpFunctionCall ? flow_call(f, c, c->next) : NULL;
            if (callee)
                return callee;
            flow_instruction(f, c, c->next);
            if (ir_failed(f->m) || !check_work(f, c->next))
                return NULL;
        }
        leave_block(f, c, graph, node);
    }
    return NULL;
}

/* Callees wait on a stack of our own, since the input decides how deep calls go. */
static void analyze_from(flow *f, context *root)
{
    VEC_PUSH(&f->round, &f->stack, root);
    while (f->stack.count && !ir_failed(f->m)) {
        context *c = VEC_LAST(&f->stack);
        if (c->status == CONTEXT_NEW)
            open_context(f, c);
        context *callee = c->status == CONTEXT_OPEN ? continue_pass(f, c) : NULL;
        if (callee) {
            VEC_PUSH(&f->round, &f->stack, callee);
        } else if (c->has_grown && (c->has_loop || c->ignores_order)) {
            c->has_grown = false;
            c->block = 0;
        } else {
            c->status = CONTEXT_DONE;
            pool_free(f->m->pool, c->states);
            c->states = c->state = NULL;
            f->stack.count--;
        }
    }
}

/* Calls that an earlier pass made with fewer access paths have left contexts that nothing calls now. */
static void mark_live(flow *f, context *root)
{
    uint32_t first = f->live.count;
    if (!root->is_live)
        VEC_PUSH(&f->round, &f->live, root);
    root->is_live = root->is_root = true;
    for (uint32_t i = first; i < f->live.count; i++) {
        context *c = f->live.items[i];
        c->is_called_by_live_code = !f->is_in_dead_code;
        VEC_EACH(j, &c->facts) {
            const binding *call = c->facts.items[j]->call;
            if (!call || call->callee->is_live)
                continue;
            call->callee->is_live = true;
            VEC_PUSH(&f->round, &f->live, call->callee);
        }
    }
}

static bool check_signature(flow *f, const ir_function *function)
{
    const ir_inst *fault = policy_leaves(f->policy, function->def->type) ? function->def : NULL;
    IR_EACH_PARAM(param, function) {
        /* Whether a plain pointer can be passed is a matter for the module that calls an exported
         * function. */
        bool is_plain_pointer =
            ir_is_pointer(f->m, param->type) &&
            !policy_is_holder(f->policy, ir_storage_of(f->m, param->type), ir_pointee(f->m, param->type));
        if (!fault && !policy_may_pass(f->policy, param->type) && (f->is_in_dead_code || !is_plain_pointer))
            fault = param;
    }
    if (!fault || !function->first)
        return true;
    ir_error(f->m, DIAG_ILLEGAL, fault,
             "a function that is linked or is an entry point keeps its signature, but the target cannot pass "
             "this %s",
             fault == function->def ? "result" : "parameter");
    return diag_hint(f->m->diag, "link the module first, or pass an index in place of the pointer");
}

static void analyze_root(flow *f, ir_function *function, uint32_t entry_context)
{
    if (!check_signature(f, function))
        return;
    context *root = flow_root_context(f, function, entry_context);
    analyze_from(f, root);
    if (!ir_failed(f->m))
        mark_live(f, root);
}

static bool has_exports(const flow *f)
{
    const call_graph *calls = &f->survey->calls;
    for (uint32_t i = 0; i < calls->count; i++)
        if (calls->nodes[i].is_external && !calls->nodes[i].is_entry_point)
            return true;
    return false;
}

static void run_round(flow *f)
{
    const call_graph *calls = &f->survey->calls;
    f->is_in_dead_code = false;
    IR_EACH_FUNCTION(function, f->m)
        if (call_graph_node(calls, function->def->id)->is_external && !ir_failed(f->m))
            analyze_root(f, function, SHARED_ENTRY_CONTEXT + map_get(&f->entry_contexts, function->def->id));
    for (uint32_t i = calls->count; i-- && !ir_failed(f->m);) {
        const call_node *node = &calls->nodes[i];
        if (!bitset_has(f->survey->live, node->function->def->id) &&
            (!node->callers.count || node->is_recursive)) {
            f->is_in_dead_code = true;
            analyze_root(f, node->function, DEAD_ENTRY_CONTEXT);
        }
    }
}

static void run_rounds(flow *f)
{
    do {
        arena_release(&f->round);
        f->context_keys = f->key_sets = (interner){0};
        f->contexts = f->stack = f->live = (context_vec){0};
        f->needs_another_round = false;
        f->round_number++;
        run_round(f);
    } while (f->needs_another_round && !f->escaping.count && !ir_failed(f->m));
}

/* Each entry point starts with its own Private variables, but a context for each would clone all that reads
 * them. So they share one at first, and only those that turn out to store different things are then told
 * apart. A module with exports keeps one context, since another module may call them in any order. */
bool flow_analyze(flow *f)
{
    run_rounds(f);
    if (!f->escaping.count && !has_exports(f) && flow_group_entry_points(f)) {
        diag_clear(f->m->diag);
        f->private_index = (map){0};
        f->most_indices = 0;
        run_rounds(f);
    }
    return !ir_failed(f->m);
}

/* The order of the steps. A function is worked on until it stops changing, callees first. The walk is
 * repeated for the functions that a change to the globals or the call graph concerns. Both loops are bounded,
 * which keeps the time linear; real code settles well within the bounds. */
#include "opt/opt.h"

#include "analysis/origin.h"
#include "opt/effects.h"
#include "opt/inline.h"
#include "opt/steps.h"

enum { MOST_FUNCTION_ROUNDS = 12, MOST_MODULE_ROUNDS = 5 };

static bool has_branches(const ir_function *function)
{
    return function->first != function->last;
}

/* Stops counting at `most`. */
static uint32_t count_calls(const ir_module *m, const ir_function *function, uint32_t most)
{
    uint32_t count = 0;
    for (const ir_use *use = ir_first_use(m, function->def->id); use && count < most; use = use->next)
        count += use->user->op == SpvOpFunctionCall;
    return count;
}

static void merge_blocks(optimizer *o, ir_function *function)
{
    opt_merge_blocks(o, function, false);
}

typedef struct {
    void (*run)(optimizer *o, ir_function *function);
    bool needs_branches;
    bool cuts_edges; /* So blocks may become unreachable. */
} function_step;

static const function_step steps[] = {
    {merge_blocks, .needs_branches = true},
    {opt_sroa, .cuts_edges = false},
    {opt_mem2reg, .cuts_edges = false},
    {opt_simplify, .cuts_edges = true},
    {opt_remove_dead_code, .cuts_edges = true},
    {opt_unroll_loops, .needs_branches = true, .cuts_edges = true},
    {opt_flatten_selections, .needs_branches = true},
    {opt_bypass_empty_blocks, .needs_branches = true},
    {opt_unwrap_switches, .needs_branches = true, .cuts_edges = true},
};

static bool is_pure(optimizer *o, ir_function *function)
{
    IR_EACH_BLOCK(block, function) {
        IR_EACH(inst, &block->insts) {
            opt_effect effect = opt_effect_of(o, inst);
            if (effect == EFFECT_UNKNOWN ||
                (effect == EFFECT_STORE && !opt_is_local_variable(origin_root(o->m, inst->ops[0]))) ||
                (effect == EFFECT_READS && inst->op != SpvOpFunctionCall) || inst->op == SpvOpUnreachable)
                return false;
        }
    }
    return true;
}

/* Goes round the steps until each has seen the function as it is. */
static void optimize_function(optimizer *o, ir_function *function)
{
    if (!opt_prune_blocks(o, function))
        return;
    size_t left = COUNT_OF(steps);
    for (size_t i = 0; left && i < MOST_FUNCTION_ROUNDS * COUNT_OF(steps); i++) {
        const function_step *step = &steps[i % COUNT_OF(steps)];
        uint64_t edits = o->m->edits;
        if (has_branches(function) || !step->needs_branches)
            step->run(o, function);
        if (step->cuts_edges && !function->cfg_is_current && !opt_prune_blocks(o, function))
            return;
        left = edits == o->m->edits ? left - 1 : COUNT_OF(steps) - 1;
    }
    opt_set_fact(o, function->def->id, FUNCTION_IS_PURE,
                 count_calls(o->m, function, 1) && is_pure(o, function));
}

static bool is_off_limits(const ir_function *function)
{
    return !function->first || function->def->ops[0] & SpvFunctionControlOptNoneEXTMask;
}

static void visit_function(inliner *in, const call_node *node)
{
    optimizer *o = in->o;
    ir_function *function = node->function;
    if (ir_is_removed(function->def) || is_off_limits(function))
        return;
    ir_id id = function->def->id;
    uint64_t edits = o->m->edits;
    inliner_expand(in, node);
    if (o->settings->optimize) {
        if (edits != o->m->edits || !opt_knows(o, id, FUNCTION_IS_SETTLED))
            optimize_function(o, function);
        if (!node->is_external && !node->is_recursive && opt_simplify_signature(o, function))
            optimize_function(o, function);
    } else if (edits != o->m->edits) {
        opt_prune_blocks(o, function);
    }
    opt_set_fact(o, id, FUNCTION_IS_SETTLED, true);
    o->m->rewrites += edits != o->m->edits;
    inliner_judge(in, node);
}

static void visit_functions(optimizer *o)
{
    inliner in = inliner_make(o);
    for (uint32_t i = 0; i < in.graph.count; i++) {
        const call_node *node = &in.graph.nodes[i];
        ir_id id = node->function->def->id;
        opt_set_fact(o, id, FUNCTION_IS_RECURSIVE, node->is_recursive);
        opt_set_fact(o, id, FUNCTION_HAD_CALLERS, node->callers.count > 1);
        opt_set_fact(o, id, FUNCTION_RUNS_ONCE,
                     node->is_entry_point && !node->callers.count && !ir_is_linked(o->m, id));
        if (!inliner_defers(&in, node))
            visit_function(&in, node);
    }
    for (uint32_t i = in.graph.count; i--;) /* Those that their caller could not take after all. */
        if (inliner_defers(&in, &in.graph.nodes[i]))
            visit_function(&in, &in.graph.nodes[i]);
    arena_release(&in.arena);
}

static bool is_worth_another_walk(const optimizer *o)
{
    IR_EACH_FUNCTION(function, o->m) {
        ir_id id = function->def->id;
        if (!is_off_limits(function) &&
            (!opt_knows(o, id, FUNCTION_IS_SETTLED) ||
             (opt_knows(o, id, FUNCTION_HAD_CALLERS) && count_calls(o->m, function, 2) == 1)))
            return true;
    }
    return false;
}

static void optimize_module(optimizer *o)
{
    ir_module *m = o->m;
    opt_remove_dead_functions(o);
    opt_merge_duplicates(o);
    for (uint32_t round = 0; round < MOST_MODULE_ROUNDS && is_worth_another_walk(o); round++) {
        visit_functions(o);
        opt_remove_dead_functions(o);
        opt_localize_variables(o);
    }
    IR_EACH_FUNCTION(function, m)
        if (!is_off_limits(function) && has_branches(function))
            opt_merge_blocks(o, function, true);
    opt_mend_negative_indices(o);
    opt_remove_dead_globals(o);
    ir_forget_maybe_dead(m);
}

static void inline_module(optimizer *o)
{
    ir_id first_new = o->m->bound;
    visit_functions(o);
    IR_EACH_FUNCTION(function, o->m)
        if (!is_off_limits(function))
            opt_promote_new_aggregates(o, function, first_new);
    opt_mend_negative_indices(o);
}

ir_outcome opt_optimize(ir_module *m, const pass_settings *settings)
{
    optimizer o = optimizer_make(m, settings);
    uint64_t edits = m->edits;
    if (settings->optimize)
        optimize_module(&o);
    else
        inline_module(&o);
    IR_EACH_FUNCTION(function, m)
        if (!is_off_limits(function)) {
            if (settings->optimize && has_branches(function))
                opt_restore_for_loops(&o, function);
            opt_avoid_translator_faults(&o, function);
        }
    optimizer_release(&o);
    return ir_outcome_since(m, edits);
}

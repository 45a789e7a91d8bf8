/* The order of the steps. A function is worked on until it stops changing, callees first. The walk is
 * repeated for the functions that a change to the globals or the call graph concerns. Both loops are bounded,
 * which keeps the time linear; real code settles well within the bounds. */
#include "opt/opt.h"

#include "analysis/origin.h"
#include "ir/error.h"
#include "opt/effects.h"
#include "opt/inline.h"
#include "opt/steps.h"

enum { MOST_FUNCTION_ROUNDS = 12, MOST_MODULE_ROUNDS = 5 };

static bool has_branches(const ir_function *function)
{
    return function->first != function->last;
}

static bool run_round(optimizer *o, ir_function *function)
{
    opt_split_variables(o, function);
    opt_promote_variables(o, function);
    opt_simplify(o, function);
    if (!opt_prune_blocks(o, function))
        return false;
    opt_remove_dead_code(o, function);
    if (!opt_prune_blocks(o, function))
        return false;
    if (has_branches(function)) {
        opt_merge_blocks(o, function, false);
        opt_flatten_selections(o, function);
        opt_bypass_empty_blocks(o, function);
        opt_unwrap_switches(o, function);
    }
    return opt_prune_blocks(o, function);
}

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

static void optimize_function(optimizer *o, ir_function *function)
{
    uint64_t edits = 0;
    if (has_branches(function))
        opt_merge_blocks(o, function, false);
    for (uint32_t round = 0; round < MOST_FUNCTION_ROUNDS && edits != o->m->edits; round++) {
        edits = o->m->edits;
        if (!run_round(o, function))
            return;
    }
    opt_set_fact(o, function->def->id, FUNCTION_IS_PURE, is_pure(o, function));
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
    bool is_stale = edits != o->m->edits || (o->settings->optimize && !opt_knows(o, id, FUNCTION_IS_SETTLED));
    if (is_stale && opt_prune_blocks(o, function) && o->settings->optimize)
        optimize_function(o, function);
    if (o->settings->optimize && !node->is_external && !node->is_recursive &&
        opt_simplify_signature(o, function) && opt_prune_blocks(o, function))
        optimize_function(o, function);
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
        opt_set_fact(o, id, FUNCTION_RUNS_ONCE,
                     node->is_entry_point && !node->callers.count &&
                         !ir_find_decoration(o->m, id, SpvDecorationLinkageAttributes));
        if (!inliner_defers(&in, node))
            visit_function(&in, node);
    }
    for (uint32_t i = in.graph.count; i--;) /* Those that their caller could not take after all. */
        if (inliner_defers(&in, &in.graph.nodes[i]))
            visit_function(&in, &in.graph.nodes[i]);
    arena_release(&in.arena);
}

static void optimize_module(optimizer *o)
{
    ir_module *m = o->m;
    opt_remove_dead_globals(o);
    opt_merge_duplicates(o);
    uint64_t edits = 0;
    for (uint32_t round = 0; round < MOST_MODULE_ROUNDS && edits != m->edits; round++) {
        edits = m->edits;
        visit_functions(o);
        opt_remove_dead_globals(o);
        opt_localize_variables(o);
    }
    IR_EACH_FUNCTION(function, m)
        if (!is_off_limits(function) && has_branches(function) && opt_prune_blocks(o, function))
            opt_merge_blocks(o, function, true);
    opt_remove_dead_globals(o);
    ir_forget_orphans(m);
}

ir_outcome opt_optimize(ir_module *m, const ir_settings *settings)
{
    optimizer o = optimizer_make(m, settings);
    uint64_t edits = m->edits;
    if (settings->optimize)
        optimize_module(&o);
    else
        visit_functions(&o);
    optimizer_release(&o);
    return ir_failed(m) ? IR_FAILED : m->edits != edits ? IR_CHANGED : IR_UNCHANGED;
}

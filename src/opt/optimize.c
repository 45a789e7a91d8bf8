/* The scheduler of the steps of -O. Each step names its phases, and within a phase the steps run in the
 * table's order.
 *
 * A function is worked on until it stops changing, callees first. The walk is repeated for the functions that
 * a change to the globals or the call graph concerns. Both loops are bounded, which keeps the time linear;
 * real code settles well within the bounds.
 *
 * Requires:   what ir_verify and verify_flow establish.
 * Guarantees: no form that a lowering pass forbids is added, and no capability. */
#include "analysis/effects.h"
#include "opt/inline.h"
#include "transform/mem2reg.h"

enum { MOST_FUNCTION_ROUNDS = 12, MOST_CALL_ROUNDS = 6, MOST_MODULE_ROUNDS = 8 };

static bool is_off_limits(const ir_function *function)
{
    return !function->first || ir_function_control(function->def) & SpvFunctionControlOptNoneEXTMask;
}

/* Stops counting at `most`. */
static uint32_t count_calls(const ir_module *m, const ir_function *function, uint32_t most)
{
    uint32_t count = 0;
    for (const ir_use *use = ir_first_use(m, function->def->id); use && count < most; use = use->next)
        count += use->user->op == SpvOpFunctionCall;
    return count;
}

static bool has_phase(const pass_context *c, step_phase phase)
{
    VEC_EACH(i, &c->run->steps)
        if (c->run->steps.items[i].pass->phases & phase)
            return true;
    return false;
}

/* These two say whether the function changed. */

static bool run_step(pass_context *c, pass_run *step, ir_function *function)
{
    return (function->first != function->last || !step->pass->needs_branches) &&
           pass_execute(c, step, function);
}

static bool run_function_phase(pass_context *c, step_phase phase, ir_function *function)
{
    bool changed = false;
    VEC_EACH(i, &c->run->steps)
        if (c->run->steps.items[i].pass->phases & phase)
            changed |= run_step(c, &c->run->steps.items[i], function);
    return changed;
}

static void run_module_phase(pass_context *c, step_phase phase)
{
    VEC_EACH(i, &c->run->steps) {
        pass_run *step = &c->run->steps.items[i];
        if (!(step->pass->phases & phase))
            continue;
        if (step->pass->run) {
            pass_execute(c, step, NULL);
            continue;
        }
        IR_EACH_FUNCTION(function, c->m)
            if (!is_off_limits(function))
                run_step(c, step, function);
    }
}

/* Goes round the steps until each has seen the function as it is. */
static void optimize_body(pass_context *c, ir_function *function)
{
    if (!prune_blocks(c, function))
        return;
    uint32_t count = c->run->steps.count, left = count;
    for (uint32_t i = 0; left && i < MOST_FUNCTION_ROUNDS * count; i++) {
        pass_run *step = &c->run->steps.items[i % count];
        uint64_t edits = c->m->edits;
        if (step->pass->phases & PHASE_BODY)
            run_step(c, step, function);
        if (step->pass->cuts_edges && !function->cfg_is_current && !prune_blocks(c, function))
            return;
        left = edits == c->m->edits ? left - 1 : count - 1;
    }
    function->is_pure = count_calls(c->m, function, 1) && function_is_pure(c->m, function);
}

/* A driver inlines the calls that we leave. It makes flags of early returns, and better code of breaks. */
static bool is_inlined_by_driver(const pass_context *c, const call_node *node)
{
    ir_id type = node->function->def->type;
    bool fits_in_local = is_plain_type(c->m, type) && !ir_is_pointer(c->m, type);
    return c->optimizer->inliner->inlines_by_gain && is_shader(c) && !node->is_external &&
           (fits_in_local || ir_op_of(c->m, type) == SpvOpTypeVoid);
}

static void visit_function(pass_context *c, const call_node *node)
{
    ir_function *function = node->function;
    if (ir_is_removed(function->def) || is_off_limits(function))
        return;
    inliner *in = c->optimizer->inliner;
    ir_id id = function->def->id;
    uint64_t edits = c->m->edits;
    bool is_settled = opt_knows(c, id, FUNCTION_IS_SETTLED) || !has_phase(c, PHASE_BODY);
    in->awaits_constants = false;
    if (!is_settled && is_inlined_by_driver(c, node) && prune_blocks(c, function))
        opt_unify_returns(c, function, false);
    if (run_function_phase(c, PHASE_CALLS, function) || !is_settled)
        optimize_body(c, function);
    for (uint32_t i = 0;
         i < MOST_CALL_ROUNDS && in->awaits_constants && run_function_phase(c, PHASE_CALLS, function); i++)
        optimize_body(c, function);
    bool has_known_callers = !node->is_external && !node->is_recursive;
    for (uint32_t i = 0;
         i < MOST_CALL_ROUNDS && has_known_callers && run_function_phase(c, PHASE_SIGNATURE, function); i++)
        optimize_body(c, function);
    opt_set_fact(c, id, FUNCTION_IS_SETTLED, true);
    if (edits != c->m->edits && is_shader(c))
        IR_EACH_IN_FUNCTION(inst, function)
            if (inst->op == SpvOpFunctionCall)
                opt_set_fact(c, ir_callee(inst), FUNCTION_HAS_NEW_CALLS, true);
    inliner_judge(in, node);
}

static void visit_functions(pass_context *c)
{
    inliner in = inliner_make(c);
    c->optimizer->inliner = &in;
    for (uint32_t i = 0; i < in.graph.count; i++) {
        const call_node *node = &in.graph.nodes[i];
        ir_id id = node->function->def->id;
        opt_set_fact(c, id, FUNCTION_IS_RECURSIVE, node->is_recursive);
        opt_set_fact(c, id, FUNCTION_HAS_NEW_CALLS, false);
        opt_set_fact(c, id, FUNCTION_HAD_CALLERS, in.inlines_by_gain && node->callers.count > 1);
        opt_set_fact(c, id, FUNCTION_RUNS_ONCE,
                     node->is_entry_point && !node->callers.count && !ir_is_linked(c->m, id));
        if (!inliner_defers(&in, node))
            visit_function(c, node);
    }
    for (uint32_t i = in.graph.count; i--;) /* Those that their caller could not take after all. */
        if (inliner_defers(&in, &in.graph.nodes[i]))
            visit_function(c, &in.graph.nodes[i]);
    c->optimizer->inliner = NULL;
    arena_release(&in.arena);
}

static bool is_worth_another_walk(const pass_context *c)
{
    IR_EACH_FUNCTION(function, c->m) {
        ir_id id = function->def->id;
        if (!is_off_limits(function) &&
            (!opt_knows(c, id, FUNCTION_IS_SETTLED) || opt_knows(c, id, FUNCTION_HAS_NEW_CALLS) ||
             (opt_knows(c, id, FUNCTION_HAD_CALLERS) && count_calls(c->m, function, 2) == 1)))
            return true;
    }
    return false;
}

static void optimize(pass_context *c)
{
    optimizer o = optimizer_make(c);
    c->optimizer = &o;
    ir_id first_new = c->m->bound;

    run_module_phase(c, PHASE_START);
    for (uint32_t round = 0; round < MOST_MODULE_ROUNDS && is_worth_another_walk(c); round++) {
        visit_functions(c);
        run_module_phase(c, PHASE_AFTER_WALK);
    }
    IR_EACH_FUNCTION(function, c->m)
        if (!is_off_limits(function))
            promote_new_aggregates(c, function, first_new);
    run_module_phase(c, PHASE_FINISH);

    IR_EACH_FUNCTION(function, c->m)
        function->is_pure = false;
    pool_free(c->m->pool, o.facts.slots);
    c->optimizer = NULL;
}

static const pass_option flag = {{"optimize", NULL, "optimize after lowering"}, .role = OPTION_RUNS_IN_ORDER};

const pass pass_optimize = {
    {"optimize", NULL, "runs the steps of -O"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&flag),
    .run = optimize,
    .has_steps = true,
};

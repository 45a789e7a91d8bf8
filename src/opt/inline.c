#include "opt/inline.h"

#include "analysis/nesting.h"
#include "analysis/origin.h"
#include "opt/inline_gain.h"
#include "transform/rematerialize.h"

/* How deep inlining may nest constructs. SPIR-V allows 1,023, but validators and drivers slow down long
 * before. */
enum { MOST_DEPTH = 64, MOST_EXHAUSTIVE_DEPTH = 1000 };

typedef struct {
    ir_inst *call;
    uint32_t depth;
    bool in_continue;
} call_site;

typedef VEC(call_site) call_site_vec;

typedef struct inline_plan {
    bool is_allowed, is_wanted;
    bool is_under_entry_point;
    inline_gain gain; /* Of one that is not wanted for its size. */
    uint64_t words;
    /* The rest is known once it has been made ready to be copied. */
    bool is_ready, aborts, has_handles;
    uint32_t depth;
    call_site_vec sites;
} inline_plan;

static inline_plan *plan_of(const inliner *in, const call_node *node)
{
    return &in->plans[node - in->graph.nodes];
}

static bool has_meaningful_decoration(const pass_context *c, ir_id id)
{
    IR_EACH_ANNOTATION(annotation, c->m, id) {
        if (annotation->user->op == SpvOpName)
            continue;
        switch (ir_decoration_kind(annotation->user)) {
        case SpvDecorationFuncParamAttr:
            if (ir_word(annotation->user, IR_DECORATION_VALUE) == SpvFunctionParameterAttributeByVal)
                return true;
            break;
        case SpvDecorationLinkageAttributes:
        case SpvDecorationRelaxedPrecision:
        case SpvDecorationNonUniform:
        case SpvDecorationAliased:
        case SpvDecorationRestrict:
        case SpvDecorationAliasedPointer:
        case SpvDecorationRestrictPointer:
        case SpvDecorationNonWritable:
        case SpvDecorationNonReadable:
        case SpvDecorationAlignment:
        case SpvDecorationMaxByteOffset:
            break;
        default:
            return true;
        }
    }
    return false;
}

static bool is_allowed(const pass_context *c, const call_node *node)
{
    const ir_function *function = node->function;
    if (!function->first || node->is_recursive || has_meaningful_decoration(c, function->def->id) ||
        ir_function_control(function->def) &
            (SpvFunctionControlDontInlineMask | SpvFunctionControlOptNoneEXTMask))
        return false;
    IR_EACH_PARAM(param, function)
        if (has_meaningful_decoration(c, param->id))
            return false;
    return true;
}

/* Inlining everything can be exponential: see at once whether the result could have enough ids. */
static void check_exhaustive_size(inliner *in)
{
    ir_module *m = in->c->m;
    uint64_t *sizes = ARENA_ARRAY(&in->arena, uint64_t, in->graph.count);
    for (uint32_t i = 0; i < in->graph.count; i++) {
        const call_node *node = &in->graph.nodes[i];
        if (!in->plans[i].is_under_entry_point)
            continue;
        IR_EACH_BLOCK(block, node->function)
            IR_EACH(inst, &block->insts)
                sizes[i] += inst->id || inst == ir_terminator(block);
        VEC_EACH(k, &node->calls) {
            const call_node *callee = call_graph_node(&in->graph, ir_callee(node->calls.items[k]));
            sizes[i] += plan_of(in, callee)->is_wanted ? sizes[callee - in->graph.nodes] : 0;
        }
        if (sizes[i] > m->max_bound)
            pool_unwind(m->pool, POOL_ID_LIMIT);
    }
}

inliner inliner_make(pass_context *c)
{
    inliner in = {.c = c, .arena = arena_make(c->m->pool)};
    in.inlines_by_gain = pass_has_step(c, &pass_inline);
    in.inlines_all = pass_has_step(c, &pass_inline_all);
    in.graph = call_graph_make(c->m, &in.arena);
    in.plans = ARENA_ARRAY(&in.arena, inline_plan, in.graph.count);
    for (uint32_t i = in.graph.count; i--;) {
        const call_node *node = &in.graph.nodes[i];
        inline_plan *plan = &in.plans[i];
        plan->is_under_entry_point |= node->is_entry_point;
        VEC_EACH(k, &node->calls)
            plan_of(&in, call_graph_node(&in.graph, ir_callee(node->calls.items[k])))->is_under_entry_point |=
                plan->is_under_entry_point;
        plan->is_allowed = node->callers.count && is_allowed(c, node);
        plan->is_wanted =
            plan->is_allowed && in.inlines_by_gain && node->callers.count == 1 && !node->is_external;
        plan->is_wanted |= plan->is_allowed && in.inlines_all && plan->is_under_entry_point;
    }
    if (in.inlines_all)
        check_exhaustive_size(&in);
    return in;
}

bool inliner_defers(const inliner *in, const call_node *node)
{
    return plan_of(in, node)->is_wanted && node->callers.count == 1 && !node->is_external;
}

/* Calls are inlined from the last to the first, so that splitting a block moves each instruction once. But a
 * split also searches back for the source position, and then it is quicker to halve the block again and
 * again. */
static void order_for_halving(inliner *in, call_site_vec *sites)
{
    const call_site *old = arena_copy(&in->arena, sites->items, sites->count, sizeof *old);
    uint32_t next = 0;
    for (uint64_t stride = 1; stride <= sites->count; stride *= 2)
        for (uint64_t i = stride; i <= sites->count; i += 2 * stride)
            sites->items[next++] = old[i - 1];
}

/* Returns the depth of the deepest construct. */
static uint32_t find_sites(inliner *in, ir_function *function, call_site_vec *sites)
{
    pass_clear_scratch(in->c);
    const nesting *nest = nesting_of(in->c->m, &in->c->scratch, cfg_of(in->c->m, function));
    uint32_t deepest = 0;
    IR_EACH_BLOCK(block, function) {
        const nesting *n = &nest[block->index];
        deepest = n->depth > deepest ? n->depth : deepest;
        bool is_loop = ir_is_loop_header(block);
        IR_EACH(inst, &block->insts)
            if (inst->op == SpvOpFunctionCall)
                VEC_PUSH(&in->arena, sites,
                         (call_site){inst, n->depth + is_loop, n->in_continue || n->continues});
    }
    if (in->c->has_debug_info || ir_may_hold(in->c->m, SpvOpLine))
        order_for_halving(in, sites);
    return deepest;
}

static bool make_ready(inliner *in, const call_node *node)
{
    pass_context *c = in->c;
    inline_plan *plan = plan_of(in, node);
    ir_function *function = node->function;
    if (plan->is_ready || !prune_blocks(c, function))
        return plan->is_ready;
    uint64_t edits = c->m->edits;
    opt_unify_returns(c, function, in->inlines_all);
    if (edits != c->m->edits)
        opt_set_fact(c, function->def->id, FUNCTION_IS_SETTLED, false);
    plan->depth = find_sites(in, function, &plan->sites);
    IR_EACH_BLOCK(block, function)
        plan->aborts |= !ir_is_return(ir_terminator(block)) && !cfg_node_of(function->cfg, block)->succ_count;
    plan->has_handles = ir_is_handle(c->m, function->def->type);
    IR_EACH_PARAM(param, function)
        plan->has_handles |= ir_is_handle(c->m, param->type);
    return plan->is_ready = true;
}

/* Every path in a continue construct must reach the back edge, so none may end the invocation. */
static bool fits(const inliner *in, const inline_plan *plan, call_site site)
{
    uint32_t most = in->inlines_all ? MOST_EXHAUSTIVE_DEPTH : MOST_DEPTH;
    return !in->c->is_structured || (site.depth + plan->depth <= most && !(site.in_continue && plan->aborts));
}

static bool may_be_taken(const inline_plan *plan)
{
    return plan->is_wanted || plan->gain.frees_memory || plan->gain.deciding.count;
}

static bool is_worth_taking(const inliner *in, const inline_plan *plan, const ir_inst *call)
{
    return plan->is_wanted || (plan->words <= in->c->optimizer->inline_budget &&
                               (plan->gain.frees_memory || constants_decide(in->c->m, &plan->gain, call)));
}

static void inline_calls(pass_context *c, ir_function *function)
{
    inliner *in = c->optimizer->inliner;
    const call_node *node = call_graph_node(&in->graph, function->def->id);
    bool has_work = false, has_handles = false;
    VEC_EACH(i, &node->calls)
        has_work |= may_be_taken(plan_of(in, call_graph_node(&in->graph, ir_callee(node->calls.items[i]))));
    if (!has_work || (!in->inlines_by_gain && !plan_of(in, node)->is_under_entry_point) ||
        !prune_blocks(c, node->function))
        return;
    call_site_vec work = {0};
    find_sites(in, node->function, &work);
    while (work.count) {
        call_site site = VEC_POP(&work);
        const call_node *callee = call_graph_node(&in->graph, ir_callee(site.call));
        const inline_plan *plan = plan_of(in, callee);
        if (!is_worth_taking(in, plan, site.call) || !opt_call_fits(c->m, site.call) ||
            !make_ready(in, callee) || !fits(in, plan, site)) {
            in->awaits_constants |= plan->gain.deciding.count != 0;
            continue;
        }
        if (!plan->is_wanted)
            c->optimizer->inline_budget -= plan->words;
        pass_clear_scratch(c);
        map ids = {0};
        opt_inline_call(c, site.call, &ids);
        VEC_EACH(i, &plan->sites) {
            call_site inner = plan->sites.items[i];
            VEC_PUSH(&in->arena, &work,
                     (call_site){ir_def(c->m, map_get(&ids, inner.call->id)), site.depth + inner.depth,
                                 site.in_continue || inner.in_continue});
        }
        has_handles |= plan->has_handles;
        if (!callee->is_external && !ir_is_needed(c->m, callee->function->def->id))
            ir_remove_function(c->m, callee->function);
    }
    if (c->has_debug_info)
        ir_hoist_debug_definition(c->m, node->function);
    if (has_handles)
        rematerialize_uses(c, node->function);
}

/* Whether the instruction is likely to go once the function is inlined, as its variable is promoted. */
static bool is_promotable_access(const ir_module *m, const ir_inst *inst)
{
    if (inst->op != SpvOpLoad && inst->op != SpvOpStore && !ir_is_access_chain(inst))
        return false;
    const ir_inst *root = origin_root(m, ir_pointer(inst));
    return root->op == SpvOpFunctionParameter && ir_storage_of(m, root->type) == SpvStorageClassFunction;
}

static const inline_gain *gain_of_callee(const pass_context *c, ir_id callee)
{
    const inliner *in = c->optimizer->inliner;
    return &plan_of(in, call_graph_node(&in->graph, callee))->gain;
}

/* Sizes are in words. */
void inliner_judge(inliner *in, const call_node *node)
{
    enum { FRAME = 13, PARAMETER = 4, CALL = 4, LOCAL_ARGUMENT = 7, EARLY_RETURN = 6 };
    ir_module *m = in->c->m;
    inline_plan *plan = plan_of(in, node);
    plan->is_ready = false;
    plan->sites.count = 0;
    if (!plan->is_allowed || plan->is_wanted || !in->inlines_by_gain)
        return;
    int64_t kept = FRAME, call = CALL, copied = -2 - EARLY_RETURN;
    IR_EACH_PARAM(param, node->function) {
        kept += PARAMETER;
        call += 1 + (ir_storage_of(m, param->type) == SpvStorageClassFunction ? LOCAL_ARGUMENT : 0);
    }
    IR_EACH_BLOCK(block, node->function) {
        kept += 2;
        copied += 2;
        IR_EACH(inst, &block->insts) {
            uint32_t words = ir_is_debug(m, inst) ? 0 : ir_word_count(inst);
            kept += words;
            if (ir_is_return(inst))
                copied += EARLY_RETURN;
            else if (!is_promotable_access(m, inst))
                copied += words;
        }
    }
    plan->is_wanted = (copied - call) * node->callers.count <= (node->is_external ? 0 : kept);
    plan->words = (uint64_t)kept;
    if (is_shader(in->c))
        plan->gain = inline_gain_of(in->c, &in->arena, node->function, gain_of_callee);
    opt_set_fact(in->c, node->function->def->id, FUNCTION_PICKS_DESCRIPTOR, plan->gain.picks_descriptor);
}

/* With both steps, the other does the work of this one too. */
static bool is_alone(const pass_context *c)
{
    return !c->optimizer->inliner->inlines_all;
}

const pass pass_inline = {
    {"inline", NULL, "inlines the calls that save words, free memory or decide a branch"},
    .applies = is_alone,
    .run_on_function = inline_calls,
    .phases = PHASE_CALLS,
};

static const pass_option exhaustive_flag = {{"inline-entry-points-exhaustive", NULL, "inline every call"},
                                            .role = OPTION_RUNS_IN_ORDER};

const pass pass_inline_all = {
    {"inline-all", NULL, "inlines every call under an entry point"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&exhaustive_flag),
    .run_on_function = inline_calls,
    .phases = PHASE_CALLS,
};

#include "opt/inline.h"

#include "analysis/origin.h"
#include "opt/inline_call.h"
#include "opt/mend.h"
#include "opt/nesting.h"
#include "opt/steps.h"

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
    /* The rest is known once it has been made ready to be copied. */
    bool is_ready, aborts, has_handles;
    uint32_t depth;
    call_site_vec sites;
} inline_plan;

static inline_plan *plan_of(const inliner *in, const call_node *node)
{
    return &in->plans[node - in->graph.nodes];
}

static bool has_meaningful_decoration(const optimizer *o, ir_id id)
{
    IR_EACH_ANNOTATION(annotation, o->m, id) {
        if (annotation->user->op == SpvOpName)
            continue;
        switch (annotation->user->ops[1]) {
        case SpvDecorationFuncParamAttr:
            if (ir_word(annotation->user, 2) == SpvFunctionParameterAttributeByVal)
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

static bool is_allowed(const optimizer *o, const call_node *node)
{
    const ir_function *function = node->function;
    if (!function->first || node->is_recursive || has_meaningful_decoration(o, function->def->id) ||
        function->def->ops[0] & (SpvFunctionControlDontInlineMask | SpvFunctionControlOptNoneEXTMask))
        return false;
    IR_EACH_PARAM(param, function)
        if (has_meaningful_decoration(o, param->id))
            return false;
    return true;
}

/* Inlining everything can be exponential: see at once whether the result could have enough ids. */
static void check_exhaustive_size(inliner *in)
{
    ir_module *m = in->o->m;
    uint64_t *sizes = ARENA_ARRAY(&in->arena, uint64_t, in->graph.count);
    for (uint32_t i = 0; i < in->graph.count; i++) {
        const call_node *node = &in->graph.nodes[i];
        if (!in->plans[i].is_under_entry_point)
            continue;
        IR_EACH_BLOCK(block, node->function)
            IR_EACH(inst, &block->insts)
                sizes[i] += inst->id || inst == ir_terminator(block);
        VEC_EACH(k, &node->calls) {
            const call_node *callee = call_graph_node(&in->graph, node->calls.items[k]->ops[0]);
            sizes[i] += plan_of(in, callee)->is_wanted ? sizes[callee - in->graph.nodes] : 0;
        }
        if (sizes[i] > m->max_bound)
            pool_unwind(m->pool, POOL_ID_LIMIT);
    }
}

inliner inliner_make(optimizer *o)
{
    inliner in = {.o = o, .arena = arena_make(o->m->pool)};
    in.graph = call_graph_make(o->m, &in.arena);
    in.plans = ARENA_ARRAY(&in.arena, inline_plan, in.graph.count);
    for (uint32_t i = in.graph.count; i--;) {
        const call_node *node = &in.graph.nodes[i];
        inline_plan *plan = &in.plans[i];
        plan->is_under_entry_point |= node->is_entry_point;
        VEC_EACH(k, &node->calls)
            plan_of(&in, call_graph_node(&in.graph, node->calls.items[k]->ops[0]))->is_under_entry_point |=
                plan->is_under_entry_point;
        plan->is_allowed = node->callers.count && is_allowed(o, node);
        plan->is_wanted =
            plan->is_allowed && o->settings->optimize && node->callers.count == 1 && !node->is_external;
        plan->is_wanted |= plan->is_allowed && o->settings->inline_all && plan->is_under_entry_point;
    }
    if (o->settings->inline_all)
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
    opt_begin_step(in->o);
    const nesting *nest = nesting_of(in->o, cfg_of(in->o->m, function));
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
    if (in->o->has_debug_info || ir_may_hold(in->o->m, SpvOpLine))
        order_for_halving(in, sites);
    return deepest;
}

static bool make_ready(inliner *in, const call_node *node)
{
    optimizer *o = in->o;
    inline_plan *plan = plan_of(in, node);
    ir_function *function = node->function;
    if (plan->is_ready || !opt_prune_blocks(o, function))
        return plan->is_ready;
    uint64_t edits = o->m->edits;
    opt_unify_returns(o, function, o->settings->inline_all);
    if (edits != o->m->edits)
        opt_set_fact(o, function->def->id, FUNCTION_IS_SETTLED, false);
    plan->depth = find_sites(in, function, &plan->sites);
    IR_EACH_BLOCK(block, function)
        plan->aborts |= !ir_is_return(ir_terminator(block)) && !cfg_node_of(function->cfg, block)->succ_count;
    plan->has_handles = ir_is_handle(o->m, function->def->type);
    IR_EACH_PARAM(param, function)
        plan->has_handles |= ir_is_handle(o->m, param->type);
    return plan->is_ready = true;
}

/* Every path in a continue construct must reach the back edge, so none may end the invocation. */
static bool fits(const inliner *in, const inline_plan *plan, call_site site)
{
    uint32_t most = in->o->settings->inline_all ? MOST_EXHAUSTIVE_DEPTH : MOST_DEPTH;
    return !in->o->is_structured || (site.depth + plan->depth <= most && !(site.in_continue && plan->aborts));
}

void inliner_expand(inliner *in, const call_node *node)
{
    optimizer *o = in->o;
    bool has_work = false, has_handles = false;
    VEC_EACH(i, &node->calls)
        has_work |= plan_of(in, call_graph_node(&in->graph, node->calls.items[i]->ops[0]))->is_wanted;
    if (!has_work || (!o->settings->optimize && !plan_of(in, node)->is_under_entry_point) ||
        !opt_prune_blocks(o, node->function))
        return;
    call_site_vec work = {0};
    find_sites(in, node->function, &work);
    while (work.count) {
        call_site site = VEC_POP(&work);
        const call_node *callee = call_graph_node(&in->graph, site.call->ops[0]);
        const inline_plan *plan = plan_of(in, callee);
        if (!plan->is_wanted || !opt_call_fits(o->m, site.call) || !make_ready(in, callee) ||
            !fits(in, plan, site))
            continue;
        opt_begin_step(o);
        map ids = {0};
        opt_inline_call(o, site.call, &ids);
        VEC_EACH(i, &plan->sites) {
            call_site inner = plan->sites.items[i];
            VEC_PUSH(&in->arena, &work,
                     (call_site){ir_def(o->m, map_get(&ids, inner.call->id)), site.depth + inner.depth,
                                 site.in_continue || inner.in_continue});
        }
        has_handles |= plan->has_handles;
        if (!callee->is_external && !ir_is_needed(o->m, callee->function->def->id))
            ir_remove_function(o->m, callee->function);
    }
    if (o->has_debug_info)
        ir_hoist_debug_definition(o->m, node->function);
    if (has_handles)
        rematerialize_uses(o, node->function);
}

/* Whether the instruction is likely to go once the function is inlined, as its variable is promoted. */
static bool is_promotable_access(const ir_module *m, const ir_inst *inst)
{
    if (inst->op != SpvOpLoad && inst->op != SpvOpStore && !ir_is_access_chain(inst))
        return false;
    const ir_inst *root = origin_root(m, inst->ops[0]);
    return root->op == SpvOpFunctionParameter && ir_storage_of(m, root->type) == SpvStorageClassFunction;
}

/* Sizes are in words. */
void inliner_judge(inliner *in, const call_node *node)
{
    enum { FRAME = 13, PARAMETER = 4, CALL = 4, LOCAL_ARGUMENT = 7, EARLY_RETURN = 6 };
    ir_module *m = in->o->m;
    inline_plan *plan = plan_of(in, node);
    plan->is_ready = false;
    plan->sites.count = 0;
    if (!plan->is_allowed || plan->is_wanted || !in->o->settings->optimize)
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
}

/* Makes one critical section of the many that DXC emits for rasterizer-ordered views.
 *
 *   Before:  if (c) { begin; a; end; }         After:  begin;
 *            begin; b; end;                            if (c) { a; }
 *                                                      b;
 *                                                      end;
 *
 * An invocation must execute OpBeginInvocationInterlockEXT and OpEndInvocationInterlockEXT exactly once each.
 * The validator does not check that. */
#include "transform/pass.h"

#include "analysis/calls.h"
#include "analysis/cfg.h"

/* Where an invocation may be, as a set. */
enum { BEFORE = 1, INSIDE = 2, AFTER = 4, BROKEN = 8, STATE_COUNT = 3 };

typedef struct {
    bool has_markers;            /* Itself, or through its calls. */
    uint8_t leaves[STATE_COUNT]; /* The states in which it returns, for each in which it is called. */
} summary;

typedef struct {
    ir_module *m;
    arena *arena;
    call_graph calls;
    summary *summaries;
} placer;

static bool is_interlock_marker(const ir_inst *inst)
{
    return inst->op == SpvOpBeginInvocationInterlockEXT || inst->op == SpvOpEndInvocationInterlockEXT;
}

static summary *summary_of(const placer *p, ir_id function)
{
    return &p->summaries[call_graph_node(&p->calls, function) - p->calls.nodes];
}

static bool involves_markers(const placer *p, const ir_inst *inst)
{
    return is_interlock_marker(inst) ||
           (inst->op == SpvOpFunctionCall && summary_of(p, ir_callee(inst))->has_markers);
}

/* ---- Whether the markers are right as they stand. */

static uint8_t states_after(const placer *p, const ir_inst *inst, uint8_t states)
{
    static const summary begin = {true, {INSIDE, BROKEN, BROKEN}}, end = {true, {BROKEN, AFTER, BROKEN}};
    const summary *effect = inst->op == SpvOpFunctionCall                  ? summary_of(p, ir_callee(inst))
                            : inst->op == SpvOpBeginInvocationInterlockEXT ? &begin
                                                                           : &end;
    uint8_t result = states & BROKEN;
    for (uint32_t i = 0; i < STATE_COUNT; i++)
        result |= states >> i & 1 ? effect->leaves[i] : 0;
    return result;
}

static uint8_t states_on_return(const placer *p, ir_function *function, uint8_t on_entry)
{
    const cfg *graph = cfg_of(p->m, function);
    uint8_t *entering = ARENA_ARRAY(p->arena, uint8_t, graph->count), result = 0;
    ir_block_vec work = {0};
    entering[function->first->index] = on_entry;
    VEC_PUSH(p->arena, &work, function->first);
    while (work.count) {
        const ir_block *block = VEC_POP(&work);
        uint8_t states = entering[block->index];
        IR_EACH(inst, &block->insts)
            states = involves_markers(p, inst) ? states_after(p, inst, states) : states;
        result |= ir_is_return(ir_terminator(block)) ? states : states & BROKEN;
        const cfg_node *node = cfg_node_of(graph, block);
        for (uint32_t i = 0; i < node->succ_count; i++)
            if (states & ~entering[node->succs[i]->index]) {
                entering[node->succs[i]->index] |= states;
                VEC_PUSH(p->arena, &work, node->succs[i]);
            }
    }
    return result;
}

static ir_inst_vec find_sites(const placer *p, ir_function *function)
{
    ir_inst_vec sites = {0};
    IR_EACH_IN_FUNCTION(inst, function)
        if (involves_markers(p, inst) && cfg_is_reachable(cfg_of(p->m, function), ir_block_of(inst)))
            VEC_PUSH(p->arena, &sites, inst);
    return sites;
}

static bool needs_placing(placer *p)
{
    bool is_wrong = false;
    for (uint32_t i = 0; i < p->calls.count; i++) {
        const call_node *node = &p->calls.nodes[i];
        summary *s = &p->summaries[i];
        s->has_markers = find_sites(p, node->function).count > 0;
        /* What an exported function's callers do is unknown. */
        if (node->is_recursive || (s->has_markers && node->is_external && !node->is_entry_point))
            return false;
        for (uint32_t state = 0; s->has_markers && state < STATE_COUNT; state++)
            s->leaves[state] = states_on_return(p, node->function, (uint8_t)(1U << state));
        is_wrong |= node->is_entry_point && (s->leaves[0] & ~AFTER);
    }
    return is_wrong;
}

/* ---- Placing. The *spine* of a function is its blocks at nesting depth 0, the headers of the outermost
 * constructs included. Its blocks are numbered in order. The *stage* of any block is the number of the last
 * spine block that dominates it. */

typedef struct {
    ir_block_vec blocks;
    uint32_t *stages; /* By block index. */
} spine;

static spine spine_of(const placer *p, ir_function *function)
{
    const cfg *graph = cfg_of(p->m, function);
    spine s = {.stages = ARENA_ARRAY(p->arena, uint32_t, graph->count)};
    ir_id next = function->first->id;
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        ir_block *block = graph->nodes[i].block;
        if (block->id != next) {
            s.stages[i] = s.stages[graph->nodes[i].idom->index];
            continue;
        }
        s.stages[i] = s.blocks.count;
        VEC_PUSH(p->arena, &s.blocks, block);
        const ir_inst *onward = ir_merge_of(block) ? ir_merge_of(block) : ir_terminator(block);
        next = ir_merge_of(block) || onward->op == SpvOpBranch ? ir_merge_label(onward) : 0;
    }
    return s;
}

static bool runs_once(const spine *s, const ir_block *block)
{
    return s->blocks.items[s->stages[block->index]] == block && !ir_is_loop_header(block);
}

/* The marker goes before the instruction, which is in the stage's spine block. */
typedef struct {
    ir_inst *before;
    uint32_t stage;
} position;

/* A return counts as a site, since no invocation may leave without the section. */
static position find_begin(const spine *s, const ir_inst_vec *sites, const ir_inst_vec *returns)
{
    uint32_t stage = UINT32_MAX;
    for (uint32_t i = 0; i < sites->count + returns->count; i++) {
        const ir_inst *inst = i < sites->count ? sites->items[i] : returns->items[i - sites->count];
        uint32_t own = s->stages[ir_block_of(inst)->index];
        stage = own < stage ? own : stage;
    }
    while (stage && ir_is_loop_header(s->blocks.items[stage]))
        stage--;
    VEC_EACH(i, sites)
        if (ir_block_of(sites->items[i]) == s->blocks.items[stage])
            return (position){sites->items[i], stage};
    return (position){ir_terminator(s->blocks.items[stage]), stage};
}

/* `before` is NULL where no spine block follows the sites. */
static position find_end(const ir_module *m, const spine *s, const ir_inst_vec *sites)
{
    position end = {0};
    VEC_EACH(i, sites) {
        const ir_block *block = ir_block_of(sites->items[i]);
        uint32_t stage = s->stages[block->index] + !runs_once(s, block);
        if (stage > end.stage || (stage == end.stage && runs_once(s, block)))
            end = (position){runs_once(s, block) ? sites->items[i]->next : NULL, stage};
    }
    while (end.stage < s->blocks.count && ir_is_loop_header(s->blocks.items[end.stage]))
        end.stage++;
    if (!end.before && end.stage < s->blocks.count)
        end.before = ir_body_of(m, s->blocks.items[end.stage]);
    return end;
}

static void emit_marker(ir_module *m, ir_inst *before, SpvOp op)
{
    ir_builder b = ir_before(m, before);
    ir_emit(&b, op, 0, NULL, 0);
}

/* Returns the callee to place them in instead, where one call that is always made holds every site. */
static ir_function *place(const placer *p, ir_function *function)
{
    spine s = spine_of(p, function);
    ir_inst_vec sites = find_sites(p, function), returns = {0};
    IR_EACH_BLOCK(block, function)
        if (ir_is_return(ir_terminator(block)) && cfg_is_reachable(cfg_of(p->m, function), block))
            VEC_PUSH(p->arena, &returns, ir_terminator(block));
    position begin = find_begin(&s, &sites, &returns), end = find_end(p->m, &s, &sites);
    if (sites.count == 1 && begin.before->op == SpvOpFunctionCall) {
        const call_node *callee = call_graph_node(&p->calls, ir_callee(begin.before));
        if (callee->callers.count == 1 && !callee->is_external)
            return callee->function;
    }
    emit_marker(p->m, begin.before, SpvOpBeginInvocationInterlockEXT);
    if (end.before)
        emit_marker(p->m, end.before, SpvOpEndInvocationInterlockEXT);
    VEC_EACH(i, &returns)
        if (s.stages[ir_block_of(returns.items[i])->index] < end.stage)
            emit_marker(p->m, returns.items[i], SpvOpEndInvocationInterlockEXT);
    return NULL;
}

static void repair_interlock(pass_context *c)
{
    ir_module *m = c->m;
    arena *a = &c->arena;
    placer p = {.m = m, .arena = a, .calls = call_graph_make(m, a)};
    p.summaries = ARENA_ARRAY(a, summary, p.calls.count);
    if (!needs_placing(&p))
        return;
    ir_inst_vec old = ir_find_insts(m, a, is_interlock_marker);
    for (uint32_t i = 0; i < p.calls.count; i++)
        if (p.calls.nodes[i].is_entry_point && p.summaries[i].has_markers)
            for (ir_function *function = p.calls.nodes[i].function; function;)
                function = place(&p, function);
    VEC_EACH(i, &old)
        ir_remove(m, old.items[i]);
    m->rewrites++;
}

static bool applies(const pass_context *c)
{
    return (ir_may_hold(c->m, SpvOpBeginInvocationInterlockEXT) ||
            ir_may_hold(c->m, SpvOpEndInvocationInterlockEXT)) &&
           is_from_hlsl(c->m, c->settings);
}

const pass pass_interlock = {
    {"interlock", NULL, "makes one critical section of HLSL's rasterizer-ordered accesses"},
    .applies = applies,
    .run = repair_interlock,
};

#include "transform/mem2reg.h"

#include "analysis/cfg.h"
#include "analysis/effects.h"
#include "analysis/type_facts.h"
#include "transform/edits.h"
#include "transform/prune.h"

enum {
    MOST_PHI_PAIRS = 32000,    /* An instruction has at most 65,535 words. */
    FREE_WORDS_PER_ACCESS = 8, /* What a variable's phis may take before they draw on the budget. */
};

typedef struct {
    ir_inst *variable;
    ir_id type;
    ir_id value;          /* At the place that renaming has reached; 0 for undefined. */
    ir_block *scope;      /* If not NULL, it has a store that comes before every other access. */
    ir_block_vec stores;  /* The blocks that have one. */
    ir_block_vec loads;   /* Those with a load before any store. */
    ir_inst_vec declares; /* DebugDeclare. */
    uint32_t accesses;
} local;

typedef struct {
    ir_inst *phi;
    local *owner;
} new_phi;

typedef struct {
    VEC(new_phi) phis;
    const local *visitor;         /* The last whose frontier had the block. */
    const local *writer, *reader; /* The last that the block stores, and the last that is live on entry. */
    ir_block *child, *sibling;
    uint32_t undo_count; /* On entry. */
} block_state;

typedef struct {
    local *owner;
    ir_id value;
} undo;

typedef struct {
    pass_context *c;
    const cfg *graph;
    VEC(local) locals; /* `marks` has a variable's index + 1. */
    block_state *blocks;
    ir_block_vec *frontiers;
    map edges; /* From the indices of a predecessor and a block, to its pair in the new phis + 1. */
    VEC(undo) undos;
    uint64_t *budget;
} promoter;

static void consider(promoter *p, ir_inst *variable)
{
    pass_context *c = p->c;
    local l = {
        .variable = variable, .type = ir_pointee(c->m, variable->type), .value = ir_initializer(variable)};
    if (!is_plain_type(c->m, l.type) || (l.value && ir_type_of(c->m, l.value) != l.type))
        return;
    IR_EACH_USE(use, c->m, variable->id) {
        if (is_simple_access(c->m, use->user, ir_use_index(use)) || ir_is_lifetime_marker(use->user))
            continue;
        if (!ir_is_debug_info(c->m, use->user))
            return;
        if (ir_is_debug_op(c->m, use->user, DEBUG_OP(Declare)) && ir_use_index(use) == IR_DEBUG_OPERAND)
            VEC_PUSH(&c->scratch, &l.declares, use->user);
    }
    VEC_PUSH(&c->scratch, &p->locals, l);
    pass_set_mark(c, variable->id, p->locals.count);
}

static local *accessed_local(const promoter *p, const ir_inst *inst)
{
    if (inst->op != SpvOpLoad && inst->op != SpvOpStore && !ir_is_lifetime_marker(inst))
        return NULL;
    uint32_t number = pass_mark(p->c, ir_pointer(inst));
    return number ? &p->locals.items[number - 1] : NULL;
}

static bool ends_with(const ir_block_vec *blocks, const ir_block *block)
{
    return blocks->count && VEC_LAST(blocks) == block;
}

static void find_accesses(promoter *p, ir_block *block)
{
    IR_EACH(inst, &block->insts) {
        local *l = accessed_local(p, inst);
        if (!l || ir_is_lifetime_marker(inst))
            continue;
        if (!l->accesses && inst->op == SpvOpStore)
            l->scope = block;
        else if (l->scope && l->scope != block && !cfg_dominates(p->graph, l->scope, block))
            l->scope = NULL;
        l->accesses++;
        ir_block_vec *blocks = inst->op == SpvOpStore ? &l->stores : &l->loads;
        if (!ends_with(&l->stores, block) && !ends_with(blocks, block))
            VEC_PUSH(&p->c->scratch, blocks, block);
    }
}

static void add_phi(promoter *p, local *l, ir_block *block)
{
    ir_module *m = p->c->m;
    arena *a = &p->c->scratch;
    const cfg_node *node = cfg_node_of(p->graph, block);
    block_state *state = &p->blocks[block->index];
    ir_id id = ir_new_id(m);
    u32_vec pairs = {0};
    for (uint32_t i = 0; i < node->pred_count; i++) {
        u32_vec_append(a, &pairs, WORDS(id, node->preds[i]->id));
        if (!state->phis.count)
            map_put(a, &p->edges, map_pair(node->preds[i]->index, block->index), i + 1);
    }
    ir_inst *phi =
        ir_insert(m, &block->insts, block->insts.first, SpvOpPhi, l->type, id, pairs.items, pairs.count);
    ir_copy_precision(m, l->variable->id, id);
    VEC_PUSH(a, &state->phis, (new_phi){phi, l});
}

/* Sets `reader` where the variable is live, unless its life is too long to trace in linear time. A temporary
 * in a loop with many exits would otherwise get a useless phi with a pair for each exit. */
static bool trace_life(promoter *p, local *l)
{
    enum { EDGES_PER_ACCESS = 32 };
    uint64_t left = EDGES_PER_ACCESS * ((uint64_t)l->loads.count + l->stores.count);
    VEC_EACH(i, &l->stores)
        p->blocks[l->stores.items[i]->index].writer = l;
    VEC_EACH(i, &l->loads)
        p->blocks[l->loads.items[i]->index].reader = l;
    VEC_EACH(i, &l->loads) {
        const cfg_node *node = cfg_node_of(p->graph, l->loads.items[i]);
        if (node->pred_count > left)
            return false;
        left -= node->pred_count;
        for (uint32_t k = 0; k < node->pred_count; k++) {
            block_state *state = &p->blocks[node->preds[k]->index];
            if (state->writer != l && state->reader != l) {
                state->reader = l;
                VEC_PUSH(&p->c->scratch, &l->loads, node->preds[k]);
            }
        }
    }
    return true;
}

static bool may_be_live(const promoter *p, const local *l, bool is_traced, const ir_block *block)
{
    if (is_traced)
        return p->blocks[block->index].reader == l;
    return !l->scope || (block != l->scope && cfg_dominates(p->graph, l->scope, block));
}

/* Says whether the variable can be promoted. */
static bool place_phis(promoter *p, local *l)
{
    if (!l->loads.count || !l->stores.count || (l->scope && l->stores.count == 1))
        return true;
    if (!p->frontiers)
        p->frontiers = cfg_frontiers(p->graph, &p->c->scratch);
    bool is_traced = trace_life(p, l);
    uint32_t first_join = l->stores.count;
    uint64_t words = 0, own_words = FREE_WORDS_PER_ACCESS * (uint64_t)l->accesses;
    VEC_EACH(i, &l->stores) {
        const ir_block_vec *frontier = &p->frontiers[l->stores.items[i]->index];
        VEC_EACH(k, frontier) {
            ir_block *join = frontier->items[k];
            if (p->blocks[join->index].visitor == l || !may_be_live(p, l, is_traced, join))
                continue;
            uint32_t pairs = cfg_node_of(p->graph, join)->pred_count;
            words += 3 + 2 * pairs;
            if (pairs > MOST_PHI_PAIRS || (p->budget && words > own_words + *p->budget))
                return false;
            p->blocks[join->index].visitor = l;
            VEC_PUSH(&p->c->scratch, &l->stores, join);
        }
    }
    if (p->budget && words > own_words)
        *p->budget -= words - own_words;
    for (uint32_t i = first_join; i < l->stores.count; i++)
        add_phi(p, l, l->stores.items[i]);
    return true;
}

static void describe_value(promoter *p, const local *l, ir_inst *before)
{
    ir_builder b = ir_before(p->c->m, before);
    VEC_EACH(i, &l->declares) {
        const ir_inst *declare = l->declares.items[i];
        uint32_t *ops = arena_copy(&p->c->scratch, declare->ops, declare->count, sizeof *ops);
        ops[IR_EXT_OPCODE] = DEBUG_OP(Value);
        ops[IR_DEBUG_OPERAND] = l->value;
        ir_emit(&b, SpvOpExtInst, declare->type, ops, declare->count);
    }
}

/* Gives the local a new value. Any DebugValue for it goes before `before`; there is none if that is NULL. */
static void assign(promoter *p, local *l, ir_id value, ir_inst *before)
{
    VEC_PUSH(&p->c->scratch, &p->undos, (undo){l, l->value});
    l->value = value;
    if (before && l->declares.count && ir_op_of(p->c->m, value) != SpvOpUndef)
        describe_value(p, l, before);
}

static ir_id current_value(const promoter *p, const local *l)
{
    return l->value ? l->value : ir_undef(p->c->m, l->type);
}

static void rename_block(promoter *p, ir_block *block)
{
    ir_module *m = p->c->m;
    block_state *state = &p->blocks[block->index];
    state->undo_count = p->undos.count;
    ir_inst *body = p->c->has_debug_info && state->phis.count ? ir_body_of(m, block) : NULL;
    VEC_EACH(i, &state->phis)
        assign(p, state->phis.items[i].owner, state->phis.items[i].phi->id, body);
    IR_EACH_SAFE(inst, &block->insts) {
        local *l = accessed_local(p, inst);
        if (l && inst->op == SpvOpLoad) {
            replace_value(p->c->m, inst, current_value(p, l));
        } else if (l) {
            if (inst->op == SpvOpStore)
                assign(p, l, ir_stored_value(inst), inst);
            ir_remove(m, inst);
        }
    }
    const cfg_node *node = cfg_node_of(p->graph, block);
    for (uint32_t k = 0; k < node->succ_count; k++) {
        const block_state *next = &p->blocks[node->succs[k]->index];
        uint32_t pair =
            next->phis.count ? map_get(&p->edges, map_pair(block->index, node->succs[k]->index)) : 0;
        VEC_EACH(i, &next->phis)
            ir_set_operand(m, next->phis.items[i].phi, 2 * (pair - 1),
                           current_value(p, next->phis.items[i].owner));
    }
}

static void rename_down_dominator_tree(promoter *p)
{
    for (uint32_t i = p->graph->reachable_count; --i;) {
        block_state *parent = &p->blocks[p->graph->nodes[i].idom->index];
        p->blocks[i].sibling = parent->child;
        parent->child = p->graph->nodes[i].block;
    }
    ir_block *block = p->graph->nodes[0].block;
    rename_block(p, block);
    while (block) {
        block_state *state = &p->blocks[block->index];
        if (state->child) {
            block = state->child;
            state->child = p->blocks[block->index].sibling;
            rename_block(p, block);
            continue;
        }
        while (p->undos.count > state->undo_count) {
            undo last = VEC_POP(&p->undos);
            last.owner->value = last.value;
        }
        block = cfg_node_of(p->graph, block)->idom;
    }
}

static void promote(promoter *p, ir_function *function)
{
    pass_context *c = p->c;
    if (!p->locals.count)
        return;
    p->graph = cfg_of(c->m, function);
    p->blocks = ARENA_ARRAY(&c->scratch, block_state, p->graph->count);
    for (uint32_t i = 0; i < p->graph->reachable_count; i++)
        find_accesses(p, p->graph->nodes[i].block);
    VEC_EACH(i, &p->locals)
        if (!place_phis(p, &p->locals.items[i]))
            pass_set_mark(c, p->locals.items[i].variable->id, 0);
    rename_down_dominator_tree(p);
    VEC_EACH(i, &p->locals)
        if (pass_mark(c, p->locals.items[i].variable->id))
            ir_discard(c->m, p->locals.items[i].variable);
}

void mem2reg(pass_context *c, ir_function *function, uint64_t *budget)
{
    pass_clear_scratch(c);
    promoter p = {.c = c};
    p.budget = budget;
    IR_EACH_LOCAL(variable, c->m, function)
        consider(&p, variable);
    promote(&p, function);
}

static bool is_new_aggregate(ir_module *m, const ir_inst *variable, ir_id first_new)
{
    return variable->id >= first_new && type_has(m, ir_pointee(m, variable->type), TYPE_HAS_LAYOUT);
}

void promote_new_aggregates(pass_context *c, ir_function *function, ir_id first_new)
{
    bool has_any = false;
    IR_EACH_LOCAL(variable, c->m, function)
        has_any |= is_new_aggregate(c->m, variable, first_new);
    if (!has_any || !prune_blocks(c, function))
        return;
    pass_clear_scratch(c);
    promoter p = {.c = c};
    IR_EACH_LOCAL(variable, c->m, function)
        if (is_new_aggregate(c->m, variable, first_new))
            consider(&p, variable);
    promote(&p, function);
}

/* Two data-flow problems for each variable, each solved with a worklist. Backward: it is needed where an
 * access lies ahead with no store to the whole in between. Forward: it is touched where an access lies
 * behind. It is live where it is both: without the second, an array that is filled element by element would
 * be live from the function's entry. */
#include "analysis/liveness.h"

#include "analysis/cfg.h"
#include "analysis/pointer_uses.h"

/* Each field holds the number of the last variable for which it was true, so nothing is cleared between
 * variables. */
typedef struct {
    uint32_t accessed, needed_in, needed_out, touched_in, stopped;
} block_marks;

typedef struct {
    ir_module *m;
    arena *arena;
    const cfg *graph;
    block_marks *marks;
    const uint32_t *earliest; /* By block: the least index of those that it can reach. */
    live_range *range;
    uint32_t number;
    ir_block_vec region; /* The blocks where it is accessed or needed. */
} solver;

static bool is_plain_access(const pointer_use *use)
{
    const ir_inst *inst = use->user;
    if (is_load_or_store(use) || inst->op == SpvOpCopyMemory || inst->op == SpvOpCopyMemorySized)
        return !(ir_access_mask(inst) & SpvMemoryAccessVolatileMask);
    return ir_class(inst) == GRAMMAR_CLASS_ATOMIC && use->operand == 0;
}

static bool is_candidate(const ir_module *m, const pointer_uses *derived)
{
    const ir_inst *variable = derived->pointers.items[0];
    if (variable->count > 1 || ir_find_decoration(m, variable->id, SpvDecorationVolatile))
        return false;
    VEC_EACH(i, &derived->uses)
        if (!is_plain_access(&derived->uses.items[i]))
            return false;
    return derived->uses.count > 0;
}

static bool overwrites(const solver *s, const ir_inst *access)
{
    ir_id variable = s->range->variable->id;
    if (access->op == SpvOpCopyMemory && ir_copy_source(access) == variable)
        return false;
    return (access->op == SpvOpStore || access->op == SpvOpCopyMemory) && ir_pointer(access) == variable;
}

static bool mark(const solver *s, uint32_t *field)
{
    bool is_new = *field != s->number;
    *field = s->number;
    return is_new;
}

static uint32_t *find_earliest(const cfg *graph, arena *a)
{
    uint32_t *earliest = ARENA_ARRAY(a, uint32_t, graph->count);
    bitset seen = bitset_make(a, graph->count);
    u32_vec work = {0};
    for (uint32_t target = 0; target < graph->count; target++) {
        if (bitset_add(seen, target))
            VEC_PUSH(a, &work, target);
        while (work.count) {
            uint32_t index = VEC_POP(&work);
            const cfg_node *node = &graph->nodes[index];
            earliest[index] = target;
            for (uint32_t i = 0; i < node->pred_count; i++)
                if (bitset_add(seen, node->preds[i]->index))
                    VEC_PUSH(a, &work, node->preds[i]->index);
        }
    }
    return earliest;
}

/* The search ends at blocks that no access can reach, since the variable is not touched there. */
static void find_needed(solver *s, const ir_inst_vec *accesses)
{
    ir_block_vec work = {0};
    uint32_t earliest = UINT32_MAX;
    VEC_EACH(i, accesses) {
        ir_block *block = ir_block_of(accesses->items[i]);
        earliest = s->earliest[block->index] < earliest ? s->earliest[block->index] : earliest;
        if (!mark(s, &s->marks[block->index].accessed))
            continue;
        VEC_PUSH(s->arena, &s->region, block);
        if (!overwrites(s, accesses->items[i]) && mark(s, &s->marks[block->index].needed_in))
            VEC_PUSH(s->arena, &work, block);
    }
    while (work.count) {
        const cfg_node *node = cfg_node_of(s->graph, VEC_POP(&work));
        for (uint32_t i = 0; i < node->pred_count; i++) {
            block_marks *pred = &s->marks[node->preds[i]->index];
            if (!mark(s, &pred->needed_out) || pred->accessed == s->number)
                continue;
            mark(s, &pred->needed_in);
            VEC_PUSH(s->arena, &s->region, node->preds[i]);
            if (node->preds[i]->index >= earliest)
                VEC_PUSH(s->arena, &work, node->preds[i]);
        }
    }
}

static bool is_touched_out(const solver *s, const block_marks *marks)
{
    return marks->accessed == s->number || marks->touched_in == s->number;
}

static void find_touched(solver *s)
{
    ir_block_vec work = {0};
    VEC_EACH(i, &s->region)
        if (s->marks[s->region.items[i]->index].accessed == s->number)
            VEC_PUSH(s->arena, &work, s->region.items[i]);
    while (work.count) {
        const cfg_node *node = cfg_node_of(s->graph, VEC_POP(&work));
        for (uint32_t i = 0; i < node->succ_count; i++) {
            block_marks *succ = &s->marks[node->succs[i]->index];
            if (succ->needed_in == s->number && mark(s, &succ->touched_in))
                VEC_PUSH(s->arena, &work, node->succs[i]);
        }
    }
}

/* A gap between two accesses in one block is not worth a pair of markers. */
static void place_at_accesses(solver *s, const ir_inst_vec *accesses)
{
    VEC_EACH(i, accesses) {
        ir_inst *access = accesses->items[i];
        const ir_block *block = ir_block_of(access);
        const block_marks *marks = &s->marks[block->index];
        bool is_first = i == 0 || ir_block_of(accesses->items[i - 1]) != block;
        bool is_last = i + 1 == accesses->count || ir_block_of(accesses->items[i + 1]) != block;
        if (is_first && marks->touched_in != s->number)
            VEC_PUSH(s->arena, &s->range->starts, access);
        if (is_last && marks->needed_out != s->number)
            VEC_PUSH(s->arena, &s->range->stops, access->next);
    }
}

/* An edge into the range starts it at the end of its source, where nothing has touched the variable on any
 * path. An edge out of it stops it at the top of its target, where nothing needs it on any path. */
static void place_at_edges(solver *s, ir_block *block)
{
    const cfg_node *node = cfg_node_of(s->graph, block);
    if (s->marks[block->index].needed_out != s->number)
        return;
    if (!is_touched_out(s, &s->marks[block->index])) {
        bool enters = false;
        for (uint32_t i = 0; i < node->succ_count; i++)
            enters |= s->marks[node->succs[i]->index].touched_in == s->number;
        if (!enters)
            return;
        VEC_PUSH(s->arena, &s->range->starts, ir_terminator(block));
    }
    for (uint32_t i = 0; i < node->succ_count; i++) {
        block_marks *succ = &s->marks[node->succs[i]->index];
        if (succ->needed_in != s->number && mark(s, &succ->stopped))
            VEC_PUSH(s->arena, &s->range->stops, ir_body_of(s->m, node->succs[i]));
    }
}

/* The accesses of each variable, in the function's order. */
static ir_inst_vec *find_accesses(arena *a, const ir_function *function, const map *numbers, uint32_t count)
{
    ir_inst_vec *accesses = ARENA_ARRAY(a, ir_inst_vec, count);
    IR_EACH_IN_FUNCTION(inst, function)
        IR_EACH_ID_OPERAND(i, inst) {
            uint32_t number = map_get(numbers, inst->ops[i]);
            if (number && !map_get(numbers, inst->id) && inst->op != SpvOpExtInst)
                VEC_PUSH(a, &accesses[number - 1], inst);
        }
    return accesses;
}

live_range_vec liveness_of(ir_module *m, arena *a, ir_function *function)
{
    live_range_vec ranges = {0};
    if (!function->first)
        return ranges;
    map numbers = {0}; /* From each pointer into a variable to its range's index + 1. */
    IR_EACH(inst, &function->first->insts) {
        if (inst->op != SpvOpVariable)
            continue;
        pointer_uses derived = pointer_uses_of(m, a, inst, true);
        if (!is_candidate(m, &derived))
            continue;
        VEC_PUSH(a, &ranges, (live_range){.variable = inst});
        VEC_EACH(i, &derived.pointers)
            map_put(a, &numbers, derived.pointers.items[i]->id, ranges.count);
    }

    ir_inst_vec *accesses = find_accesses(a, function, &numbers, ranges.count);
    arena scratch = arena_make(m->pool);
    solver s = {.m = m, .graph = cfg_of(m, function)};
    s.marks = ARENA_ARRAY(a, block_marks, s.graph->count);
    s.earliest = find_earliest(s.graph, a);
    VEC_EACH(i, &ranges) {
        s.range = &ranges.items[i];
        s.number = i + 1;
        s.region = (ir_block_vec){0};
        s.arena = &scratch;
        find_needed(&s, &accesses[i]);
        find_touched(&s);
        s.arena = a;
        place_at_accesses(&s, &accesses[i]);
        VEC_EACH(j, &s.region)
            place_at_edges(&s, s.region.items[j]);
        arena_reset(&scratch);
    }
    arena_release(&scratch);
    return ranges;
}

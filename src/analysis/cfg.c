#include "analysis/cfg.h"

#include <stdlib.h>

#define NONE UINT32_MAX

/* The graph by number, where a block's number is its place in the function. */
typedef struct {
    arena arena;
    uint32_t count;
    ir_block **blocks;
    uint32_t *first_succ; /* One more than there are blocks. */
    u32_vec succs;
    /* A depth-first search. */
    uint32_t reached;
    uint32_t *preorder;  /* By number; NONE if unreachable. */
    uint32_t *parent;    /* By and in preorder. */
    uint32_t *postorder; /* Numbers. */
    uint32_t *index;     /* By number: denser than the blocks themselves. */
} sketch;

static void find_successors(const ir_module *m, ir_function *function, sketch *s)
{
    IR_EACH_BLOCK(block, function)
        block->index = s->count++;
    s->blocks = ARENA_ARRAY(&s->arena, ir_block *, s->count);
    s->first_succ = ARENA_ARRAY(&s->arena, uint32_t, s->count + 1);
    uint32_t *last_pred = ARENA_ARRAY(&s->arena, uint32_t, s->count);
    IR_EACH_BLOCK(block, function) {
        s->blocks[block->index] = block;
        const ir_inst *branch = ir_terminator(block);
        if (branch && ir_op_has(branch->op, IR_OP_TERMINATOR))
            IR_EACH_ID_OPERAND(i, branch) {
                const ir_inst *label = ir_def(m, branch->ops[i]);
                if (label->op != SpvOpLabel || ir_function_of(label) != function)
                    continue;
                uint32_t succ = ir_block_of(label)->index;
                if (last_pred[succ] != block->index + 1)
                    VEC_PUSH(&s->arena, &s->succs, succ);
                last_pred[succ] = block->index + 1;
            }
        s->first_succ[block->index + 1] = s->succs.count;
    }
}

/* Takes the last successor first, so that the reverse postorder tends to follow the source. */
static void search(sketch *s)
{
    s->preorder = ARENA_ARRAY(&s->arena, uint32_t, s->count);
    s->parent = ARENA_ARRAY(&s->arena, uint32_t, s->count);
    s->postorder = ARENA_ARRAY(&s->arena, uint32_t, s->count);
    uint32_t *stack = ARENA_ARRAY(&s->arena, uint32_t, s->count);
    uint32_t *next = arena_copy(&s->arena, s->first_succ + 1, s->count, sizeof *next);
    for (uint32_t i = 1; i < s->count; i++)
        s->preorder[i] = NONE;
    uint32_t depth = s->reached = s->count ? 1 : 0, finished = 0;
    while (depth) {
        uint32_t top = stack[depth - 1];
        if (next[top] == s->first_succ[top]) {
            s->postorder[finished++] = stack[--depth];
            continue;
        }
        uint32_t succ = s->succs.items[--next[top]];
        if (s->preorder[succ] != NONE)
            continue;
        s->parent[s->reached] = s->preorder[top];
        s->preorder[succ] = s->reached++;
        stack[depth++] = succ;
    }
}

static cfg *lay_out(ir_module *m, sketch *s)
{
    size_t edges = s->succs.count;
    cfg *graph =
        pool_alloc(m->pool, 1, sizeof *graph + s->count * sizeof(cfg_node) + 2 * edges * sizeof(ir_block *));
    *graph = (cfg){(cfg_node *)(graph + 1), s->count, s->reached};
    s->index = ARENA_ARRAY(&s->arena, uint32_t, s->count);
    for (uint32_t i = 0; i < s->reached; i++)
        s->index[s->postorder[i]] = s->reached - 1 - i;
    for (uint32_t i = 0, next = s->reached; i < s->count; i++) {
        if (s->preorder[i] == NONE)
            s->index[i] = next++;
        s->blocks[i]->index = s->index[i];
    }

    VEC_EACH(i, &s->succs)
        graph->nodes[s->index[s->succs.items[i]]].pred_count++;
    ir_block **room = (ir_block **)(graph->nodes + s->count);
    for (uint32_t i = 0; i < s->count; i++) {
        cfg_node *node = &graph->nodes[s->index[i]];
        node->block = s->blocks[i];
        node->succs = room;
        node->preds = room + (s->first_succ[i + 1] - s->first_succ[i]);
        room = node->preds + node->pred_count;
        node->pred_count = 0;
    }
    for (uint32_t i = 0; i < s->count; i++)
        for (uint32_t edge = s->first_succ[i]; edge < s->first_succ[i + 1]; edge++) {
            cfg_node *from = &graph->nodes[s->index[i]];
            cfg_node *to = &graph->nodes[s->index[s->succs.items[edge]]];
            from->succs[from->succ_count++] = to->block;
            to->preds[to->pred_count++] = from->block;
        }
    return graph;
}

/* The forest of Lengauer and Tarjan's algorithm, with blocks named by preorder. */
typedef struct {
    uint32_t *ancestor, *least, *semi, *path;
} forest;

/* The least semidominator on the way from `v` to the root of its tree, with path compression. */
static uint32_t least_semi(forest *f, uint32_t v, uint32_t first_linked)
{
    if (v < first_linked)
        return v;
    uint32_t length = 0;
    for (uint32_t u = v; f->ancestor[u] >= first_linked; u = f->ancestor[u])
        f->path[length++] = u;
    while (length--) {
        uint32_t u = f->path[length], above = f->ancestor[u];
        f->least[u] = f->least[above] < f->least[u] ? f->least[above] : f->least[u];
        f->ancestor[u] = f->ancestor[above];
    }
    return f->least[v];
}

/* The semi-NCA algorithm. The usual iterative one is quadratic on long chains of early exits. */
static void find_dominators(sketch *s, cfg *graph)
{
    uint32_t count = s->reached;
    cfg_node **nodes = ARENA_ARRAY(&s->arena, cfg_node *, count);
    uint32_t *preorder = ARENA_ARRAY(&s->arena, uint32_t, s->count); /* By index. */
    for (uint32_t i = 0; i < s->count; i++) {
        preorder[s->index[i]] = s->preorder[i];
        if (s->preorder[i] != NONE)
            nodes[s->preorder[i]] = &graph->nodes[s->index[i]];
    }
    forest f = {.ancestor = arena_copy(&s->arena, s->parent, count, sizeof(uint32_t))};
    f.least = ARENA_ARRAY(&s->arena, uint32_t, 3 * (size_t)count);
    f.semi = f.least + count;
    f.path = f.semi + count;
    for (uint32_t w = count; w-- > 1;) {
        f.semi[w] = s->parent[w];
        for (uint32_t i = 0; i < nodes[w]->pred_count; i++) {
            uint32_t v = preorder[nodes[w]->preds[i]->index];
            uint32_t semi = v == NONE ? NONE : least_semi(&f, v, w + 1);
            f.semi[w] = semi < f.semi[w] ? semi : f.semi[w];
        }
        f.least[w] = f.semi[w];
    }
    uint32_t *idom = s->parent;
    for (uint32_t w = 1; w < count; w++) {
        while (idom[w] > f.semi[w])
            idom[w] = idom[idom[w]];
        nodes[w]->idom = nodes[idom[w]]->block;
    }
}

/* A dominator precedes its subtree in reverse postorder, so a backward sweep sums the sizes of subtrees, and
 * a forward one gives each its range of numbers. */
static void number_dominator_tree(sketch *s, cfg *graph)
{
    uint32_t *size = ARENA_ARRAY(&s->arena, uint32_t, graph->reachable_count);
    uint32_t *next = ARENA_ARRAY(&s->arena, uint32_t, graph->reachable_count);
    for (uint32_t i = graph->reachable_count; i--;) {
        size[i]++;
        if (i)
            size[graph->nodes[i].idom->index] += size[i];
    }
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        cfg_node *node = &graph->nodes[i];
        if (i) {
            node->enter = next[node->idom->index];
            next[node->idom->index] += size[i];
        }
        node->leave = node->enter + size[i];
        next[i] = node->enter + 1;
    }
}

const cfg *cfg_of(ir_module *m, ir_function *function)
{
    if (function->cfg_is_current)
        return function->cfg;
    pool_free(m->pool, function->cfg);
    function->cfg = NULL;
    sketch s = {.arena = arena_make(m->pool)};
    find_successors(m, function, &s);
    search(&s);
    function->cfg = lay_out(m, &s);
    find_dominators(&s, function->cfg);
    number_dominator_tree(&s, function->cfg);
    arena_release(&s.arena);
    function->cfg_is_current = true;
    return function->cfg;
}

bool cfg_dominates(const cfg *graph, const ir_block *a, const ir_block *b)
{
    if (!cfg_is_reachable(graph, a) || !cfg_is_reachable(graph, b))
        return a == b;
    const cfg_node *above = cfg_node_of(graph, a), *below = cfg_node_of(graph, b);
    return above->enter <= below->enter && below->enter < above->leave;
}

bool cfg_is_in_order(const cfg *graph, arena *a, const ir_function *function)
{
    bitset passed = bitset_make(a, graph->count);
    IR_EACH_BLOCK(block, function) {
        const ir_block *idom = cfg_node_of(graph, block)->idom;
        if (idom && !bitset_has(passed, idom->index))
            return false;
        bitset_add(passed, block->index);
    }
    return true;
}

ir_block_vec *cfg_frontiers(const cfg *graph, arena *a)
{
    ir_block_vec *frontiers = ARENA_ARRAY(a, ir_block_vec, graph->count);
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        const cfg_node *join = &graph->nodes[i];
        for (uint32_t p = 0; p < join->pred_count; p++) {
            const ir_block *runner = join->preds[p];
            for (; runner != join->idom && cfg_is_reachable(graph, runner);
                 runner = cfg_node_of(graph, runner)->idom) {
                ir_block_vec *frontier = &frontiers[runner->index];
                if (frontier->count && VEC_LAST(frontier) == join->block)
                    break;
                VEC_PUSH(a, frontier, join->block);
            }
        }
    }
    return frontiers;
}

static int by_index(const void *a, const void *b)
{
    return compare_u32((*(ir_block *const *)a)->index, (*(ir_block *const *)b)->index);
}

void cfg_sort_blocks(ir_block_vec *blocks)
{
    qsort((void *)blocks->items, blocks->count, sizeof(ir_block *), by_index);
}

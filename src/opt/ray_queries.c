#include "opt/ray_queries.h"

#include "analysis/nesting.h"
#include "transform/retype.h"

/* The blocks that use the query, in reverse postorder. None if its pointer is passed on or copied. */
static ir_block_vec blocks_using(pass_context *c, const cfg *graph, const ir_inst *query)
{
    ir_block_vec blocks = {0};
    IR_EACH_USE(use, c->m, query->id) {
        const ir_inst *user = use->user;
        if (user->op == SpvOpFunctionCall || (user->type && ir_is_pointer(c->m, user->type)))
            return (ir_block_vec){0};
        if (ir_block_of(user) && !ir_is_debug(c->m, user) && cfg_is_reachable(graph, ir_block_of(user)))
            VEC_PUSH(&c->scratch, &blocks, ir_block_of(user));
    }
    if (blocks.count)
        cfg_sort_blocks(&blocks);
    return blocks;
}

static bool is_first_in_scope_of_all(const cfg *graph, const nesting *nest, const ir_block_vec *blocks)
{
    VEC_EACH(i, blocks) {
        const ir_block *first = blocks->items[0], *here = blocks->items[i];
        if (here != first && (!cfg_dominates(graph, first, here) || !is_in_scope(nest, first, here)))
            return false;
    }
    return true;
}

void keep_ray_queries_in_scope(pass_context *c, ir_function *function)
{
    ir_module *m = c->m;
    ir_inst_vec queries = {0};
    IR_EACH_LOCAL(variable, m, function)
        if (ir_op_of(m, ir_pointee(m, variable->type)) == SpvOpTypeRayQueryKHR)
            VEC_PUSH(&c->scratch, &queries, variable);
    if (!queries.count)
        return;
    const cfg *graph = cfg_of(m, function);
    const nesting *nest = nesting_of(m, &c->scratch, graph);
    VEC_EACH(i, &queries) {
        ir_block_vec blocks = blocks_using(c, graph, queries.items[i]);
        if (is_first_in_scope_of_all(graph, nest, &blocks))
            continue;
        set_storage_class(c, queries.items[i], SpvStorageClassPrivate);
        ir_move(m, queries.items[i], &m->sections[IR_GLOBALS], NULL);
    }
}

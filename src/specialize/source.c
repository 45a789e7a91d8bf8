#include "specialize/source.h"

#include "analysis/nesting.h"

bool is_copied_on_demand(const ir_module *m, const ir_inst *global)
{
    bool is_plain = ir_op_has(global->op, IR_OP_PLAIN_CONSTANT) || global->op == SpvOpUndef ||
                    (ir_is_type(global) && global->id);
    return is_plain && !ir_function_of(global) && !ir_find_decoration(m, global->id, SpvDecorationBuiltIn);
}

static void add_root(ir_module *m, variant_source *source, ir_inst *inst, uint32_t position)
{
    VEC_PUSH(&m->arena, &source->roots, inst);
    VEC_PUSH(&m->arena, &source->root_positions, position);
}

/* Blocks keep their order, so whichever edges go, each must still stand after its dominators. */
static bool is_laid_out_forward(const variant_source *source, const cfg *graph)
{
    for (uint32_t i = 0; i < graph->reachable_count; i++)
        for (uint32_t k = 0; k < graph->nodes[i].succ_count; k++) {
            const ir_block *from = graph->nodes[i].block, *to = graph->nodes[i].succs[k];
            if ((to->index <= i || source->positions[to->id] < source->positions[from->id]) &&
                !cfg_dominates(graph, to, from))
                return false;
        }
    return true;
}

/* Every path in a continue construct must lead to the back edge, so nothing in one is cut off. */
static void index_blocks(ir_module *m, arena *a, variant_source *source, ir_function *function)
{
    const cfg *graph = cfg_of(m, function);
    const nesting *nest = nesting_of(m, a, graph);
    bool is_forward = is_laid_out_forward(source, graph);
    for (uint32_t i = 0; i < graph->count; i++) {
        ir_id label = graph->nodes[i].block->id;
        if (is_forward && !nest[i].in_continue && !nest[i].continues && i < graph->reachable_count)
            bitset_add(source->may_fold, label);
        if (nest[i].in_continue && nest[i].merges)
            bitset_add(source->pinned, label);
    }
}

variant_source variant_source_make(ir_module *m)
{
    variant_source source = {.m = m, .positions = ARENA_ARRAY(&m->arena, uint32_t, m->bound)};
    source.may_fold = bitset_make(&m->arena, m->bound);
    source.pinned = bitset_make(&m->arena, m->bound);
    uint32_t position = 0;
    for (ir_section section = 0; section < IR_SECTION_COUNT; section++)
        IR_EACH(inst, &m->sections[section]) {
            source.positions[inst->id] = ++position;
            if (!ir_op_has(inst->op, IR_OP_ANNOTATION) && !is_copied_on_demand(m, inst))
                add_root(m, &source, inst, position);
        }

    arena a = arena_make(m->pool);
    IR_EACH_FUNCTION(function, m) {
        source.positions[function->def->id] = ++position;
        if (ir_is_linked(m, function->def->id))
            add_root(m, &source, function->def, position);
        IR_EACH_BLOCK(block, function)
            source.positions[block->id] = ++position;
        if (function->first)
            index_blocks(m, &a, &source, function);
        arena_reset(&a);
    }
    arena_release(&a);
    return source;
}

/* Aggressive dead-code elimination: a worklist marks what the instructions with an effect depend on, and the
 * rest goes. A store to a local lives if anything reads the local. A selection or loop lives if anything in
 * it does, and a dead one becomes a branch to its merge block.
 *
 * Shaders must end, so a loop with no effect goes too, unless it has no exit. In kernels every branch stays.
 */
#include "analysis/effects.h"
#include "analysis/nesting.h"
#include "analysis/origin.h"
#include "transform/dead_code.h"

typedef struct {
    bool is_live;              /* Something in the block is. */
    bool is_construct_live;    /* The one that it is the header of. */
    ir_block *inner, *sibling; /* The blocks directly in that construct. */
} block_state;

typedef struct {
    ir_inst *inst;
    uint32_t earlier; /* The index + 1 of the previous write to the same local. */
} local_write;

typedef struct {
    pass_context *c;
    const cfg *graph;
    const nesting *nest;
    block_state *blocks;
    VEC(local_write) writes;
    ir_inst_vec work;        /* Live instructions whose operands are not marked yet. */
    ir_block_vec constructs; /* The same for the branches of live constructs. */
} marker;

/* In `marks`: LIVE, or for a local that is not live yet, the index + 1 of its last write. */
#define LIVE UINT32_MAX

static void keep_construct(marker *k, ir_block *header)
{
    if (!header || k->blocks[header->index].is_construct_live)
        return;
    k->blocks[header->index].is_construct_live = true;
    VEC_PUSH(&k->c->scratch, &k->constructs, header);
}

static void keep_block(marker *k, ir_block *block)
{
    if (k->blocks[block->index].is_live)
        return;
    k->blocks[block->index].is_live = true;
    keep_construct(k, ir_is_loop_header(block) ? block : k->nest[block->index].header);
}

static void keep_edges_from(marker *k, ir_block *block)
{
    keep_block(k, block);
    if (ir_merge_of(block))
        keep_construct(k, block);
}

static void keep_value(marker *k, ir_id id)
{
    uint32_t mark = pass_mark(k->c, id);
    ir_inst *def = ir_def(k->c->m, id);
    if (mark == LIVE || !ir_block_of(def) || def->op == SpvOpLabel)
        return;
    pass_set_mark(k->c, id, LIVE);
    VEC_PUSH(&k->c->scratch, &k->work, def);
    for (; mark; mark = k->writes.items[mark - 1].earlier)
        VEC_PUSH(&k->c->scratch, &k->work, k->writes.items[mark - 1].inst);
}

/* A pure instruction or a load in a loop's header does not keep the loop alive. If the loop changes its
 * operands or its memory, the instruction that does so keeps the loop. */
static bool needs_one_trip(marker *k, const ir_inst *inst)
{
    if (!ir_is_loop_header(ir_block_of(inst)))
        return false;
    effect_kind effect = effect_of(k->c->m, inst);
    return effect == EFFECT_NONE || effect == EFFECT_LOAD;
}

static void keep_operands(marker *k, ir_inst *inst)
{
    ir_block *block = ir_block_of(inst);
    if (!k->blocks[block->index].is_live && needs_one_trip(k, inst))
        keep_construct(k, k->nest[block->index].header);
    else
        keep_block(k, block);
    IR_EACH_ID_OPERAND(i, inst) {
        if (inst->op == SpvOpPhi && i % 2)
            keep_edges_from(k, ir_block_at(k->c->m, inst->ops[i]));
        else
            keep_value(k, inst->ops[i]);
    }
}

/* Its own branches, and the constructs that break out of it or continue it. */
static void keep_branches(marker *k, ir_block *header)
{
    keep_operands(k, ir_terminator(header));
    keep_construct(k, k->nest[header->index].header);
    for (ir_block *block = k->blocks[header->index].inner; block; block = k->blocks[block->index].sibling)
        if (!ir_merge_of(block))
            keep_operands(k, ir_terminator(block));
    const ir_inst *merge = ir_merge_of(header);
    for (uint32_t i = 0; i < (merge->op == SpvOpLoopMerge ? 2 : 1); i++) {
        const cfg_node *exit = cfg_node_of(k->graph, ir_block_at(k->c->m, merge->ops[i]));
        for (uint32_t p = 0; p < exit->pred_count; p++)
            keep_edges_from(k, exit->preds[p]);
    }
}

static void seed_terminator(marker *k, ir_block *block)
{
    ir_inst *last = ir_terminator(block);
    const ir_inst *merge = ir_merge_of(block);
    ir_block *header = k->nest[block->index].header;
    if (header) {
        k->blocks[block->index].sibling = k->blocks[header->index].inner;
        k->blocks[header->index].inner = block;
    }
    if (merge &&
        (!k->c->is_structured || !cfg_is_reachable(k->graph, ir_block_at(k->c->m, ir_merge_label(merge)))))
        keep_construct(k, block);
    bool leaves = !cfg_node_of(k->graph, block)->succ_count && last->op != SpvOpUnreachable;
    if (leaves || (!merge && !header))
        VEC_PUSH(&k->c->scratch, &k->work, last);
}

static ir_id written_local(pass_context *c, const ir_inst *inst, effect_kind effect)
{
    if (effect != EFFECT_STORE && !ir_is_lifetime_marker(inst))
        return 0;
    const ir_inst *root = origin_root(c->m, ir_pointer(inst));
    return ir_is_local_variable(root) ? root->id : 0;
}

static void seed(marker *k, ir_block *block, ir_inst_vec *roots)
{
    pass_context *c = k->c;
    for (ir_inst *inst = block->insts.first; inst != ir_terminator(block); inst = inst->next) {
        effect_kind effect = effect_of(c->m, inst);
        ir_id variable = written_local(c, inst, effect);
        if (variable) {
            VEC_PUSH(&c->scratch, &k->writes, (local_write){inst, pass_mark(c, variable)});
            pass_set_mark(c, variable, k->writes.count);
        } else if (effect == EFFECT_STORE || effect == EFFECT_UNKNOWN) {
            VEC_PUSH(&c->scratch, roots, inst);
        }
    }
    seed_terminator(k, block);
}

/* A position or scope that the next instruction replaces. */
static bool is_overridden(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == SpvOpLine || inst->op == SpvOpNoLine)
        return inst->next->op == SpvOpLine || inst->next->op == SpvOpNoLine;
    return (ir_is_debug_op(m, inst, DEBUG_OP(Line)) || ir_is_debug_op(m, inst, DEBUG_OP(Scope))) &&
           inst->next->op == SpvOpExtInst && ir_ext_import(inst->next) == ir_ext_import(inst) &&
           ir_ext_opcode(inst->next) == ir_ext_opcode(inst);
}

static void sweep_block(marker *k, ir_block *block)
{
    pass_context *c = k->c;
    bool has_debug = false;
    for (ir_inst *inst = block->insts.first, *next; inst; inst = next) {
        next = inst->next;
        if (ir_is_debug(c->m, inst)) {
            has_debug = true;
        } else if (inst->op == SpvOpNop || (inst->id && pass_mark(c, inst->id) != LIVE)) {
            if (c->has_debug_info) { /* Which may take the next instruction with it. */
                ir_detach(c->m, inst->id);
                next = inst->next;
            }
            ir_remove(c->m, inst);
        }
    }
    if (has_debug)
        IR_EACH_SAFE(inst, &block->insts)
            if (is_overridden(c->m, inst))
                ir_discard(c->m, inst);

    ir_inst *merge = ir_merge_of(block);
    const ir_block *header = k->nest[block->index].header;
    if (merge && !k->blocks[block->index].is_construct_live &&
        (!header || k->blocks[header->index].is_construct_live)) {
        ir_rewrite(c->m, ir_terminator(block), SpvOpBranch, 0, merge->ops, 1);
        ir_remove(c->m, merge);
    }
}

void remove_dead_instructions(pass_context *c, ir_function *function)
{
    pass_clear_scratch(c);
    marker k = {.c = c, .graph = cfg_of(c->m, function)};
    k.nest = nesting_of(c->m, &c->scratch, k.graph);
    k.blocks = ARENA_ARRAY(&c->scratch, block_state, k.graph->count);
    ir_inst_vec roots = {0};
    for (uint32_t i = 0; i < k.graph->reachable_count; i++)
        seed(&k, k.graph->nodes[i].block, &roots);
    VEC_EACH(i, &roots) {
        if (roots.items[i]->id)
            keep_value(&k, roots.items[i]->id);
        else
            VEC_PUSH(&c->scratch, &k.work, roots.items[i]);
    }
    while (k.work.count || k.constructs.count) {
        if (k.work.count)
            keep_operands(&k, VEC_POP(&k.work));
        else
            keep_branches(&k, VEC_POP(&k.constructs));
    }
    VEC_EACH(i, &k.writes)
        if (pass_mark(c, origin_root(c->m, ir_pointer(k.writes.items[i].inst))->id) != LIVE)
            ir_remove(c->m, k.writes.items[i].inst);
    for (uint32_t i = 0; i < k.graph->reachable_count; i++)
        sweep_block(&k, k.graph->nodes[i].block);
}

/* Constant propagation, peephole rules and global value numbering (GVN), in one walk over the blocks in
 * reverse postorder, so that operands are simplified before their users. It also forwards memory and folds
 * branches. As in sparse conditional constant propagation, what a folded branch cuts off is skipped and no
 * longer counts in phis, so a constant runs through any number of branches in one walk. */
#include "opt/memory.h"
#include "opt/rules.h"

enum { MOST_REWRITES = 8 }; /* Of one instruction in one visit. */

typedef struct {
    bool is_dead;
    ir_block *only_successor; /* After its branch was folded. */
} block_state;

typedef struct {
    pass_context *c;
    const cfg *graph;
    block_state *blocks;
    map numbers; /* From a hash of an instruction to the latest like it. */
    memory_log memory;
    ir_inst_vec loop_phis; /* Those with operands that the walk had yet to reach. */
} simplifier;

static bool is_edge_live(const simplifier *s, const ir_block *from, const ir_block *to)
{
    if (!cfg_is_reachable(s->graph, from))
        return false;
    const block_state *state = &s->blocks[from->index];
    return !state->is_dead && (!state->only_successor || state->only_successor == to);
}

static bool is_reached(const simplifier *s, const cfg_node *node)
{
    for (uint32_t i = 0; i < node->pred_count; i++)
        if (is_edge_live(s, node->preds[i], node->block) &&
            !cfg_dominates(s->graph, node->block, node->preds[i]))
            return true;
    return !node->pred_count;
}

static ir_id simplify_phi(const simplifier *s, const ir_inst *phi)
{
    ir_module *m = s->c->m;
    const ir_block *block = ir_block_of(phi);
    ir_id value = 0, undefined = 0;
    for (uint32_t i = 0; i + 1 < phi->count; i += 2) {
        ir_id incoming = phi->ops[i];
        if (incoming == phi->id || incoming == value ||
            !is_edge_live(s, ir_block_at(m, phi->ops[i + 1]), block))
            continue;
        if (ir_op_of(m, incoming) == SpvOpUndef && !ir_block_of(ir_def(m, incoming)))
            undefined = incoming;
        else if (value)
            return 0;
        else
            value = incoming;
    }
    const ir_block *there = ir_block_of(ir_def(m, value));
    if (there == block || (undefined && there && !cfg_dominates(s->graph, there, block)))
        return 0;
    return value ? value : undefined;
}

static ir_id apply_rule(pass_context *c, ir_inst *inst)
{
    if (inst->op == SpvOpUndef)
        return ir_undef(c->m, inst->type);
    if (inst->op == SpvOpCopyObject) /* The validator takes an undefined pointer only through a copy. */
        return ir_is_pointer(c->m, inst->type) && ir_op_of(c->m, ir_source(inst)) == SpvOpUndef
                   ? 0
                   : ir_source(inst);
    if (ir_is_access_chain(inst) || ir_is_ptr_access_chain(inst))
        return opt_simplify_chain(c, inst);
    if (ir_op_has(inst->op, IR_OP_COMPOSITE) || inst->op == SpvOpVectorExtractDynamic ||
        inst->op == SpvOpVectorInsertDynamic || inst->op == SpvOpCopyLogical)
        return opt_simplify_composite(c, inst);
    ir_id result = opt_fold(c, inst);
    result = result ? result : opt_simplify_algebra(c, inst);
    return result || inst->op != SpvOpIMul ? result : opt_group_uniform_factors(c, inst);
}

/* These say whether the instruction is gone. */

static bool replace(pass_context *c, ir_inst *inst, ir_id value)
{
    if (!value || ir_type_of(c->m, value) != inst->type)
        return false;
    /* It would only become the copy that it is. */
    if (inst->op == SpvOpCopyObject &&
        decorations_of(c->m, inst->id) & ~decorations_of(c->m, value) & DECOR_NON_UNIFORM &&
        !opt_is_constant(c->m, value))
        return false;
    replace_value(c->m, inst, value);
    return true;
}

static bool apply_rules(pass_context *c, ir_inst *inst)
{
    for (uint32_t i = 0; i < MOST_REWRITES; i++) {
        ir_id result = apply_rule(c, inst);
        if (result != inst->id)
            return replace(c, inst, result);
    }
    return false;
}

static bool is_swapped(const ir_inst *inst)
{
    return ir_op_has(inst->op, IR_OP_COMMUTATIVE) && ir_left(inst) > ir_right(inst);
}

static bool computes_the_same(const ir_inst *a, const ir_inst *b)
{
    if (a->op != b->op || a->type != b->type || a->count != b->count)
        return false;
    if (is_swapped(a) != is_swapped(b))
        return ir_left(a) == ir_right(b) && ir_right(a) == ir_left(b);
    return memcmp(a->ops, b->ops, a->count * sizeof *a->ops) == 0;
}

/* `scope` is the label of the one block in which the value may be reused, or 0. */
static bool number_value(simplifier *s, ir_inst *inst, unsigned decorations, ir_id scope)
{
    pass_context *c = s->c;
    uint64_t seed = map_pair(inst->type ^ scope << 12, decorations << 16 | inst->op);
    uint64_t hash = is_swapped(inst) ? hash_words(seed, WORDS(ir_right(inst), ir_left(inst)))
                                     : hash_words(seed, inst->ops, inst->count);
    const ir_inst *earlier = ir_def(c->m, map_get(&s->numbers, hash));
    const ir_block *there = ir_block_of(earlier), *here = ir_block_of(inst);
    if (there && computes_the_same(earlier, inst) && decorations_of(c->m, earlier->id) == decorations &&
        !(decorations & DECOR_NO_WRAP) &&
        (there == here || (!scope && cfg_dominates(s->graph, there, here)))) {
        ir_replace(c->m, inst, earlier->id);
        return true;
    }
    map_put(&c->scratch, &s->numbers, hash, inst->id);
    return false;
}

static bool is_own_memory(const ir_module *m, ir_id pointer)
{
    SpvStorageClass storage = ir_storage_at(m, pointer);
    return storage == SpvStorageClassPrivate || ir_is_local_variable(origin_root(m, pointer));
}

/* A copy to or from a local or a Private variable is in the way of promoting it. Returns the new load, or
 * NULL. */
static ir_inst *expand_copy(pass_context *c, ir_inst *copy)
{
    ir_module *m = c->m;
    ir_id type = ir_pointee_of(m, ir_copy_target(copy));
    if (copy->count > 2 || type != ir_pointee_of(m, ir_copy_source(copy)) || !is_plain_type(c->m, type) ||
        !(is_own_memory(m, ir_copy_target(copy)) || is_own_memory(m, ir_copy_source(copy))))
        return NULL;
    ir_builder b = ir_before(m, copy);
    ir_id value = ir_load(&b, ir_copy_source(copy));
    ir_rewrite(m, copy, SpvOpStore, 0, WORDS(ir_copy_target(copy), value));
    return ir_def(m, value);
}

static void visit_phi(simplifier *s, ir_inst *phi)
{
    unsigned decorations = decorations_of(s->c->m, phi->id);
    if (decorations & DECOR_OTHER || replace(s->c, phi, simplify_phi(s, phi)) ||
        number_value(s, phi, decorations, ir_block_of(phi)->id))
        return;
    for (uint32_t i = 1; i < phi->count; i += 2)
        if (ir_block_at(s->c->m, phi->ops[i])->index >= ir_block_of(phi)->index) {
            VEC_PUSH(&s->c->scratch, &s->loop_phis, phi);
            return;
        }
}

static void visit(simplifier *s, ir_inst *inst)
{
    pass_context *c = s->c;
    if (inst->op == SpvOpPhi) {
        visit_phi(s, inst);
        return;
    }
    ir_inst *load = inst->op == SpvOpCopyMemory ? expand_copy(c, inst) : NULL;
    if (load)
        memory_visit(&s->memory, load, effect_of(c->m, load));
    effect_kind effect = effect_of(c->m, inst);
    if (!inst->id || (effect != EFFECT_NONE && effect != EFFECT_PLACED)) {
        memory_visit(&s->memory, inst, effect);
        return;
    }
    unsigned decorations = decorations_of(c->m, inst->id);
    if (!(decorations & (DECOR_OTHER | DECOR_COHERENT)) && !apply_rules(c, inst))
        number_value(s, inst, decorations_of(c->m, inst->id),
                     effect == EFFECT_PLACED ? ir_block_of(inst)->id : 0);
}

/* A phi that goes may leave the phis that use it with one value too. */
static void revisit_loop_phis(simplifier *s)
{
    ir_inst_vec *work = &s->loop_phis;
    while (work->count) {
        ir_inst *phi = VEC_POP(work);
        if (ir_is_removed(phi) || s->blocks[ir_block_of(phi)->index].is_dead)
            continue;
        ir_id value = decorations_of(s->c->m, phi->id) & DECOR_OTHER ? 0 : simplify_phi(s, phi);
        if (ir_type_of(s->c->m, value) != phi->type)
            continue;
        IR_EACH_USE(use, s->c->m, phi->id)
            if (use->user->op == SpvOpPhi)
                VEC_PUSH(&s->c->scratch, work, use->user);
        replace_value(s->c->m, phi, value);
    }
}

static void simplify(pass_context *c, ir_function *function)
{
    const cfg *graph = cfg_of(c->m, function);
    const nesting *nest = nesting_of(c->m, &c->scratch, graph);
    simplifier s = {c, graph, ARENA_ARRAY(&c->scratch, block_state, graph->count),
                    .memory = {.c = c, .graph = graph}};
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        const cfg_node *node = &graph->nodes[i];
        s.blocks[i].is_dead = !is_reached(&s, node);
        if (s.blocks[i].is_dead)
            continue;
        memory_enter_block(&s.memory, node);
        IR_EACH_SAFE(inst, &node->block->insts)
            visit(&s, inst);
        s.blocks[i].only_successor = opt_fold_branch(c, graph, nest, node->block);
    }
    revisit_loop_phis(&s);
}

const pass pass_simplify = {
    {"simplify", NULL, "folds constants and branches, numbers values and forwards stores"},
    .run_on_function = simplify,
    .phases = PHASE_BODY,
    .cuts_edges = true,
};

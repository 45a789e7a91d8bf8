/* Unrolls a counted loop that asks for it, where it has few trips, or a constant counter would free a local
 * from memory, decide a branch or pick a descriptor. Other loops are smaller as they are, and the driver
 * still sees their hint.
 *
 * Each trip is copied ahead of the header, which stays to make the last test. prune_blocks must follow.
 * A run-time index of descriptors needs a device feature, so for those it goes further: a `break` then leaves
 * a switch around all the trips, or a `continue` one around each. Leaves: a loop with both, or with either
 * inside a switch. */
#include "analysis/effects.h"
#include "analysis/nesting.h"
#include "analysis/origin.h"
#include "ir/evaluate.h"
#include "opt/constants.h"
#include "opt/inline_gain.h"

/* The words are those of all trips. */
enum {
    FEW_TRIPS = 4,
    MOST_TRIPS = 64,
    MOST_WORDS = 4096,
    MOST_TRIPS_FOR_DESCRIPTORS = 1024,
    MOST_TRIP_WORDS = 16384
};

extern const pass pass_unroll_all;

typedef enum { GAINS_NOTHING, GAINS_SPEED, GAINS_CONSTANT_DESCRIPTORS } unroll_gain;

typedef struct {
    pass_context *c;
    const cfg *graph;
    const nesting *nest;
    ir_block *header, *after;
    ir_block *entry, *latch; /* The header's predecessors. */
    const ir_inst *counter;
    ir_block_vec blocks; /* The header first. */
    uint32_t trips;
    uint64_t words; /* Of one trip. */
    bool has_break, has_continue, has_inner_loop;
} counted_loop;

static bool is_reached_without_a_switch(const counted_loop *l, const cfg_node *target)
{
    for (uint32_t i = 0; i < target->pred_count; i++)
        if (target->preds[i] != l->header && l->nest[target->preds[i]->index].breakable != l->header)
            return false;
    return true;
}

static bool has_simple_shape(counted_loop *l, const ir_inst *merge)
{
    const cfg_node *node = cfg_node_of(l->graph, l->header);
    const cfg_node *next = cfg_node_of(l->graph, ir_block_at(l->c->m, ir_continue_label(merge)));
    const cfg_node *after = cfg_node_of(l->graph, l->after);
    const nesting *where = &l->nest[l->header->index];
    if (where->merges || where->continues || ir_terminator(l->header)->op != SpvOpBranchConditional ||
        !next->pred_count || next == node)
        return false;
    bool is_first = node->preds[0]->index < l->header->index;
    l->entry = node->preds[!is_first];
    l->latch = node->preds[is_first];
    const ir_block *last = next->preds[0];
    l->has_break = after->pred_count > 1;
    l->has_continue =
        next->pred_count > 1 ||
        (last != l->header && (l->nest[last->index].header != l->header || !branches_plainly(last)));
    return cfg_is_reachable(l->graph, l->latch) && branches_plainly(l->latch) &&
           !(l->has_break && l->has_continue) && is_reached_without_a_switch(l, after) &&
           is_reached_without_a_switch(l, next);
}

/* Of an integer instruction on the counter and a constant. */
static bool evaluate_at(const counted_loop *l, ir_id id, uint64_t count, uint64_t *result)
{
    const ir_inst *inst = opt_peek(l->c, id);
    evaluation e = {
        .op = inst->op, .width = opt_number_type(l->c, l->counter->type).width, .a = count, .b = count};
    if (!ir_op_has(inst->op, IR_OP_BINARY) ||
        (ir_left(inst) != l->counter->id && !ir_const_value(l->c->m, ir_left(inst), &e.a)) ||
        (ir_right(inst) != l->counter->id && !ir_const_value(l->c->m, ir_right(inst), &e.b)) ||
        !evaluate_integer(&e, result))
        return false;
    *result &= ir_all_ones(e.width);
    return true;
}

static bool count_trips(counted_loop *l)
{
    ir_module *m = l->c->m;
    const ir_inst *branch = ir_terminator(l->header), *test = ir_def(m, ir_condition(branch));
    l->counter = ir_def(m, ir_word(test, opt_is_constant(m, ir_word(test, IR_LEFT))));
    uint64_t count, holds;
    if (l->counter->op != SpvOpPhi || ir_block_of(l->counter) != l->header ||
        opt_number_type(l->c, l->counter->type).kind != SpvOpTypeInt ||
        !ir_const_value(m, ir_incoming(l->counter, l->entry), &count))
        return false;
    for (; l->trips <= MOST_TRIPS_FOR_DESCRIPTORS && evaluate_at(l, test->id, count, &holds); l->trips++) {
        if (branch->ops[holds ? 1 : 2] == l->after->id)
            return true;
        if (!evaluate_at(l, ir_incoming(l->counter, l->latch), count, &count))
            break;
    }
    return false;
}

static void add_block(counted_loop *l, ir_block *block)
{
    if (block == l->after || pass_mark(l->c, block->id) == l->header->id)
        return;
    pass_set_mark(l->c, block->id, l->header->id);
    VEC_PUSH(&l->c->scratch, &l->blocks, block);
}

static bool find_blocks(counted_loop *l)
{
    add_block(l, l->header);
    VEC_EACH(i, &l->blocks) {
        ir_block *block = l->blocks.items[i];
        const ir_inst *merge = ir_merge_of(block);
        IR_EACH(inst, &block->insts)
            l->words += ir_is_debug(l->c->m, inst) ? 0 : ir_word_count(inst);
        if (l->words > MOST_TRIP_WORDS)
            return false;
        const cfg_node *node = cfg_node_of(l->graph, block);
        for (uint32_t k = 0; k < node->succ_count; k++)
            add_block(l, node->succs[k]);
        if (merge)
            add_block(l, ir_block_at(l->c->m, ir_merge_label(merge)));
        if (i && ir_is_loop_header(block)) {
            l->has_inner_loop = true;
            add_block(l, ir_block_at(l->c->m, ir_continue_label(merge)));
        }
    }
    cfg_sort_blocks(&l->blocks);
    return true;
}

/* Marks the values that follow from the counter and constants alone. */
static unroll_gain gain_at(const counted_loop *l, const ir_inst *inst)
{
    const ir_module *m = l->c->m;
    if (indexes_descriptors(m, inst) && pass_mark(l->c, ir_chain_index(inst)) == l->header->id)
        return GAINS_CONSTANT_DESCRIPTORS;
    if (inst->op == SpvOpFunctionCall && opt_knows(l->c, ir_callee(inst), FUNCTION_PICKS_DESCRIPTOR))
        return GAINS_CONSTANT_DESCRIPTORS;
    bool decides =
        ir_block_of(inst) != l->header && (inst->op == SpvOpBranchConditional || inst->op == SpvOpSwitch);
    bool frees_local = ir_is_access_chain(inst) && ir_is_local_variable(ir_def(m, ir_base(inst)));
    return decides || frees_local ? GAINS_SPEED : GAINS_NOTHING;
}

/* Marks the values that follow from the counter and constants alone, and from the counters of inner loops
 * that ask to be unrolled too. */
static unroll_gain find_gain(counted_loop *l)
{
    pass_context *c = l->c;
    unroll_gain gain = l->trips <= FEW_TRIPS ? GAINS_SPEED : GAINS_NOTHING;
    pass_set_mark(c, l->counter->id, l->header->id);
    VEC_EACH(i, &l->blocks) {
        IR_EACH(inst, &l->blocks.items[i]->insts) {
            bool some = false, all = true;
            IR_EACH_ID_OPERAND(k, inst) {
                const ir_inst *operand = ir_def(c->m, inst->ops[k]);
                bool is_known = pass_mark(c, operand->id) == l->header->id && operand->type;
                some |= is_known;
                all &= is_known || opt_is_constant(c->m, operand->id) || !operand->type ||
                       (ir_block_of(operand) != l->header && may_be_unrolled_counter(operand));
            }
            if (some && gain_at(l, inst) > gain)
                gain = gain_at(l, inst);
            if (some && all && inst->id && effect_of(c->m, inst) == EFFECT_NONE)
                pass_set_mark(c, inst->id, l->header->id);
        }
    }
    return gain;
}

static bool is_worthwhile(counted_loop *l)
{
    unroll_gain gain = find_gain(l);
    bool is_small = l->trips <= MOST_TRIPS && l->words * l->trips <= MOST_WORDS && !l->has_break &&
                    !l->has_continue && !l->has_inner_loop;
    return l->words * l->trips <= l->c->optimizer->unroll_budget &&
           (pass_has_step(l->c, &pass_unroll_all) || gain == GAINS_CONSTANT_DESCRIPTORS ||
            (gain == GAINS_SPEED && is_small));
}

/* Ends the block, which has no terminator, in a switch with only a default. */
static void open_switch(ir_module *m, ir_block *block, ir_id body, ir_id merge)
{
    ir_builder b = ir_at_end(m, block);
    IR_EMIT(&b, SpvOpSelectionMerge, 0, merge, SpvSelectionControlMaskNone);
    IR_EMIT(&b, SpvOpSwitch, 0, ir_const_u32(m, 0), body);
}

static bool is_use_after_loop(const counted_loop *l, const ir_use *use)
{
    const ir_block *block = ir_block_of(use->user);
    if (block && use->user->op == SpvOpPhi)
        block = ir_block_at(l->c->m, use->user->ops[ir_use_index(use) + 1]);
    return block && pass_mark(l->c, block->id) != l->header->id;
}

/* With a break, what follows the loop may be reached from any trip. So the header's values go there through
 * phis. */
static bool can_close_values(const counted_loop *l)
{
    IR_EACH(inst, &l->header->insts)
        IR_EACH_USE(use, l->c->m, inst->id)
            if (is_use_after_loop(l, use) &&
                (!is_plain_type(l->c->m, inst->type) || !opt_peek(l->c, inst->id)->id))
                return false;
    return true;
}

static void close_value(const counted_loop *l, const ir_inst *inst)
{
    pass_context *c = l->c;
    VEC(const ir_use *) uses = {0};
    IR_EACH_USE(use, c->m, inst->id)
        if (is_use_after_loop(l, use))
            VEC_PUSH(&c->scratch, &uses, use);
    if (!uses.count)
        return;
    const cfg_node *after = cfg_node_of(l->graph, l->after);
    u32_vec pairs = {0};
    for (uint32_t i = 0; i < after->pred_count; i++)
        u32_vec_append(&c->scratch, &pairs, WORDS(inst->id, after->preds[i]->id));
    ir_id phi = ir_new_id(c->m);
    ir_insert(c->m, &l->after->insts, l->after->insts.first, SpvOpPhi, inst->type, phi, pairs.items,
              pairs.count);
    ir_copy_precision(c->m, inst->id, phi);
    VEC_EACH(i, &uses)
        ir_set_operand(c->m, uses.items[i]->user, (uint32_t)ir_use_index(uses.items[i]), phi);
}

/* The switch's header becomes the way into the loop. */
static void wrap_for_breaks(counted_loop *l)
{
    ir_module *m = l->c->m;
    IR_EACH(inst, &l->header->insts)
        close_value(l, inst);
    ir_block *wrapper = ir_add_block(m, l->header->function, l->header->prev);
    open_switch(m, wrapper, l->header->id, l->after->id);
    ir_replace_operand(m, ir_terminator(l->entry), l->header->id, wrapper->id);
    ir_rename_predecessor(m, l->header, l->entry->id, wrapper->id);
    l->entry = wrapper;
}

static void add_breaks_to_phis(const counted_loop *l, const map *ids)
{
    IR_EACH_PHI(phi, l->c->m, l->after)
        for (uint32_t i = 0, count = phi->count; i + 1 < count; i += 2)
            if (phi->ops[i + 1] != l->header->id && map_get(ids, phi->ops[i + 1]))
                ir_append_operands(l->c->m, phi,
                                   WORDS(ir_renamed(ids, phi->ops[i]), ir_renamed(ids, phi->ops[i + 1])));
}

/* Puts one trip between `entry` and the header, whose phis then start from its results. */
static void peel(counted_loop *l)
{
    ir_module *m = l->c->m;
    arena *a = &l->c->scratch;
    map ids = {0};
    VEC_EACH(i, &l->blocks) {
        ir_block *block = l->blocks.items[i];
        map_put(a, &ids, block->id, ir_add_block(m, block->function, l->header->prev)->id);
        IR_EACH(inst, &block->insts)
            if (inst->id)
                map_put(a, &ids, inst->id,
                        !i && inst->op == SpvOpPhi ? ir_incoming(inst, l->entry) : ir_new_id(m));
    }
    VEC_EACH(i, &l->blocks) {
        ir_block *copy = ir_block_at(m, ir_renamed(&ids, l->blocks.items[i]->id));
        IR_EACH(inst, &l->blocks.items[i]->insts) {
            if (!i && (inst->op == SpvOpPhi || inst->op == SpvOpLoopMerge))
                continue;
            ir_insert_copy(m, &copy->insts, NULL, inst, ir_renamed(&ids, inst->id), &ids);
            if (inst->id)
                ir_copy_decorations(m, inst->id, ir_renamed(&ids, inst->id));
        }
    }
    ir_block *first = ir_block_at(m, ir_renamed(&ids, l->header->id)),
             *last = ir_block_at(m, ir_renamed(&ids, l->latch->id));
    ir_inst *test = ir_terminator(first);
    ir_id body = ir_if_true(test) == l->after->id ? ir_if_false(test) : ir_if_true(test);
    if (l->has_continue) {
        ir_remove(m, test);
        open_switch(m, first, body, ir_renamed(&ids, ir_continue_label(ir_merge_of(l->header))));
    } else {
        ir_rewrite(m, test, SpvOpBranch, 0, &body, 1);
    }
    add_breaks_to_phis(l, &ids);
    ir_replace_operand(m, ir_terminator(l->entry), l->header->id, first->id);
    ir_replace_operand(m, ir_terminator(last), first->id, l->header->id);
    IR_EACH_PHI(phi, m, l->header) {
        uint32_t pair = ir_phi_label(phi) == l->entry->id ? 0 : 2;
        ir_set_operand(m, phi, pair, ir_renamed(&ids, phi->ops[2 - pair]));
        ir_set_operand(m, phi, pair + 1, last->id);
    }
    l->entry = last;
}

/* A trip uses a phi's value in place of the phi, and so would lose what the phi's decorations say. */
static bool has_plain_phis(const counted_loop *l)
{
    IR_EACH_PHI(phi, l->c->m, l->header)
        if (decorations_of(l->c->m, phi->id) & ~(unsigned)DECOR_RELAXED)
            return false;
    return true;
}

/* The mark of the blocks that the copies have replaced. */
#define UNROLLED UINT32_MAX

static void unroll(counted_loop *l, ir_inst *merge)
{
    ir_module *m = l->c->m;
    if (l->has_break)
        wrap_for_breaks(l);
    for (uint32_t trip = 0; trip < l->trips; trip++)
        peel(l);
    ir_remove(m, merge);
    ir_rewrite(m, ir_terminator(l->header), SpvOpBranch, 0, &l->after->id, 1);
    VEC_EACH(i, &l->blocks)
        pass_set_mark(l->c, l->blocks.items[i]->id, UNROLLED);
    l->c->optimizer->unroll_budget -= l->words * l->trips;
}

static void unroll_loops(pass_context *c, ir_function *function)
{
    if (!c->is_structured || !ir_may_hold(c->m, SpvOpLoopMerge))
        return;

    const cfg *graph = cfg_of(c->m, function);
    const nesting *nest = NULL;
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        ir_block *header = graph->nodes[i].block;
        ir_inst *merge = graph->nodes[i].pred_count == 2 ? ir_merge_if(header, SpvOpLoopMerge) : NULL;
        if (!merge || !(ir_loop_control(merge) & SpvLoopControlUnrollMask) ||
            pass_mark(c, header->id) == UNROLLED)
            continue;
        nest = nest ? nest : nesting_of(c->m, &c->scratch, graph);
        counted_loop l = {.c = c,
                          .graph = graph,
                          .nest = nest,
                          .header = header,
                          .after = ir_block_at(c->m, ir_merge_label(merge))};
        if (!has_simple_shape(&l, merge) || !has_plain_phis(&l) || !count_trips(&l) || !find_blocks(&l) ||
            !is_worthwhile(&l) || (l.has_break && !can_close_values(&l)))
            continue;
        unroll(&l, merge);
    }
}

const pass pass_unroll = {
    {"unroll", NULL,
     "unrolls counted loops that ask for it, where that frees a local, decides a branch or picks a "
     "descriptor"},
    .run_on_function = unroll_loops,
    .phases = PHASE_BODY,
    .needs_branches = true,
    .cuts_edges = true,
};

const pass pass_unroll_all = {
    {"unroll-all", NULL, "unrolls every counted loop that asks for it"},
    .selection = PASS_ON_REQUEST,
    .run_on_function = unroll_loops,
    .phases = PHASE_BODY,
    .needs_branches = true,
    .cuts_edges = true,
};

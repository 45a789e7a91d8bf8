#include "long_vector/control.h"

span span_over(quantity length, uint32_t block, span_style style)
{
    return (span){.length = length, .block = block, .style = style};
}

static void begin_loop(lowering *c, span *s, ir_id start, ir_id end, uint32_t block)
{
    bool may_unroll = s->length.id && s->style != SPAN_ROLLED;
    ir_begin_loop(&c->b, &s->loop, may_unroll ? SpvLoopControlMaskNone : SpvLoopControlDontUnrollMask);
    s->at = (quantity){ir_loop_phi(&c->b, &s->loop, start), block, 0};
    s->counter = s->at.id;
    /* The mask changes nothing, but shows a driver that addresses made from the index are not negative. */
    s->at.id = lv_with(c, SpvOpBitwiseAnd, s->counter, 4 * MAX_VECTOR_LENGTH - 1);
    s->count = block;
    s->end = end;
    s->in_loop = true;
}

/* Signed, though no count is negative. With an unsigned test, lavapipe runs a small network up to a fifth
 * slower on some processors. */
static ir_id is_below(lowering *c, ir_id count, ir_id limit)
{
    return lv_binary(c, SpvOpSLessThan, c->boolean, count, limit);
}

void span_leave_loop(lowering *c, span *s)
{
    ir_id next = lv_with(c, SpvOpIAdd, s->counter, 1);
    ir_loop_next(&c->b, s->counter, next);
    ir_end_loop(&c->b, &s->loop, is_below(c, next, s->end));
    if (s->in_guard) {
        ir_end_arm(&c->b, &s->guard, 0);
        ir_end_choice(&c->b, &s->guard, 0);
    }
    s->in_loop = s->in_guard = false;
}

static bool next_specialized(lowering *c, span *s)
{
    if (s->loops_begun == (s->block == 1 ? 1 : 2))
        return false;
    bool is_tail = s->loops_begun++ == 1;
    quantity blocks = quantity_divide(c, s->length, s->block);
    ir_id start = quantity_emit(c, quantity_times(blocks, is_tail ? s->block : 0));
    ir_id end = quantity_emit(c, is_tail ? s->length : blocks);
    s->in_guard = s->block > 1; /* Otherwise there is a turn, since no vector is empty. */
    if (s->in_guard)
        ir_begin_if(&c->b, &s->guard, is_below(c, start, end));
    begin_loop(c, s, start, end, is_tail ? 1 : s->block);
    return true;
}

bool span_next(lowering *c, span *s)
{
    if (s->in_loop)
        span_leave_loop(c, s);
    if (s->length.id)
        return next_specialized(c, s);

    uint32_t length = s->length.constant;
    if (s->done == 0 && s->style != SPAN_STRAIGHT && length / s->block > 1) {
        ir_id start = ir_const_u32(c->m, 0);
        begin_loop(c, s, start, ir_const_u32(c->m, length / s->block), s->block);
        s->done = length - length % s->block;
        return true;
    }
    s->at = quantity_fixed(s->done);
    s->count = lv_min(s->block, length - s->done);
    s->done += s->count;
    return s->count > 0;
}

bool cases_next(lowering *c, cases *each)
{
    if (each->count > 1) {
        if (each->done == 0)
            ir_begin_switch(&c->b, &each->choice, each->selector, each->values, each->count);
        else
            ir_end_arm(&c->b, &each->choice, 0);
        if (each->done == each->count)
            ir_end_choice(&c->b, &each->choice, 0);
    }
    if (each->done == each->count)
        return false;
    each->value = each->values[each->done++];
    return true;
}

static void begin_first_half(lowering *c, turn_tree *t)
{
    while (t->end - t->turn > 1) {
        uint32_t middle = (t->turn + t->end) / 2;
        turn_fork *fork = &t->forks[t->depth++];
        ir_begin_if(&c->b, &fork->choice, is_below(c, t->counter, ir_const_u32(c->m, middle)));
        ir_set_operand(c->m, ir_merge_if(fork->choice.header, SpvOpSelectionMerge), IR_SELECTION_CONTROL,
                       SpvSelectionControlDontFlattenMask);
        fork->end = t->end;
        t->end = middle;
    }
}

turn_tree turns_of(const span *s)
{
    return (turn_tree){.counter = s->counter, .end = s->length.constant / s->block};
}

bool turns_next(lowering *c, turn_tree *t)
{
    if (t->has_begun) {
        t->turn++;
        for (; t->depth; t->depth--) {
            turn_fork *fork = &t->forks[t->depth - 1];
            ir_end_arm(&c->b, &fork->choice, 0);
            t->end = fork->end;
            if (t->turn < t->end)
                break;
            ir_end_choice(&c->b, &fork->choice, 0);
        }
        if (t->turn == t->end)
            return false;
    }
    t->has_begun = true;
    begin_first_half(c, t);
    return true;
}

#include "lower/coopvec/outputs.h"

#include "lower/coopvec/numbers.h"

enum { MAX_QUEUE_WORDS = 64 };

ir_id cv_sum_arithmetic(lowering *c, SpvOp float_op, SpvOp integer_op, ir_id a, ir_id b)
{
    ir_id type = ir_type_of(c->m, a);
    if (ir_scalar_type(c->m, type) == c->u32)
        return cv_binary(c, integer_op, type, a, b);
    ir_id value = cv_binary(c, float_op, float_op == SpvOpDot ? c->f32 : type, a, b);
    ir_copy_decoration(c->m, c->inst->id, value, SpvDecorationNoContraction);
    return value;
}

bool outputs_take_store(lowering *c, outputs *out)
{
    ir_inst *multiply = c->inst;
    ir_inst *store = c->fused_store;
    if (!store)
        return true;
    c->inst = store;
    bool is_open = view_open(c, 0, &out->destination);
    out->destination.operands = (word_span){store->ops + 3, store->count - 3U};
    ir_remove(c->m, store);
    c->inst = multiply;
    c->fused_store = NULL;
    return is_open;
}

static void read_bias(lowering *c, const outputs *out, const number_format *format, quantity first,
                      uint32_t count, ir_id *bias)
{
    ir_id words[GROUP_OUTPUTS];
    quantity at = quantity_add(c, out->bias.start, quantity_times(first, format->size));
    view_read(c, &out->bias, at, count * format->size, words);
    ir_id group = cv_decode(c, format, words, 0, count, out->sum_type);
    for (uint32_t i = 0; i < count; i++)
        bias[i] = cv_decode_scale(c, format, cv_extract(c, group, i));
}

void outputs_prepare_bias(lowering *c, outputs *out, cases formats)
{
    if (formats.count == 1)
        out->bias_format = number_format_of(formats.values[0]);
    if (formats.count <= 1)
        return;
    out->staged_bias = elements_make(c, out->sum_type, out->result.length, true);
    while (cases_next(c, &formats)) {
        for (span s = span_over(out->result.length, 1, SPAN_LOOP); span_next(c, &s);) {
            ir_id bias = 0;
            read_bias(c, out, number_format_of(formats.value), s.at, 1, &bias);
            elements_set(c, &out->staged_bias, s.at, bias);
        }
    }
}

void outputs_read_bias(lowering *c, const outputs *out, quantity first, uint32_t count, ir_id *bias)
{
    if (out->bias_format)
        read_bias(c, out, out->bias_format, first, count, bias);
    for (uint32_t i = 0; out->staged_bias.pointer && i < count; i++)
        bias[i] = elements_get(c, &out->staged_bias, quantity_plus(first, i));
}

/* An indexed local would go through memory. So the loop carries the words so far as a queue of phis, which
 * each turn moves up by one block: after the last turn every word is in its place. */
static void collect_in_queue(lowering *c, span *rows, const ir_id *block, uint32_t count, u32_vec *all)
{
    uint32_t kept = all->count - count;
    for (uint32_t i = 0; i < all->count; i++)
        all->items[i] = i < kept ? ir_loop_phi(&c->b, &rows->loop, ir_const_u32(c->m, 0)) : block[i - kept];
    for (uint32_t i = 0; i < kept; i++)
        ir_loop_next(&c->b, all->items[i], all->items[i + count]);
    span_leave_loop(c, rows);
}

/* Where moving the queue would cost more. */
static void collect_in_memory(lowering *c, span *rows, const ir_id *block, uint32_t count, u32_vec *all)
{
    elements words = elements_make(c, c->u32, quantity_fixed(all->count), true);
    for (uint32_t i = 0; i < count; i++)
        elements_set(c, &words, (quantity){rows->at.id, count, i}, block[i]);
    span_leave_loop(c, rows);
    for (uint32_t i = 0; i < all->count; i++)
        all->items[i] = elements_get(c, &words, quantity_fixed(i));
}

/* Ends the loop, and makes plain values of the `count` words that each of its turns made. */
static void collect(lowering *c, const elements *result, span *rows, const ir_id *block, uint32_t count)
{
    uint32_t turns = result->length.constant / rows->count;
    u32_vec all = {.count = turns * count};
    all.items = ARENA_ARRAY(&c->scratch, ir_id, all.count);
    if (all.count <= MAX_QUEUE_WORDS)
        collect_in_queue(c, rows, block, count, &all);
    else
        collect_in_memory(c, rows, block, count, &all);
    cv_unpack(c, result->type, all.items, turns * rows->count, result->values);
}

static void pack_sums(lowering *c, const ir_id *sums, uint32_t count, uint32_t size, ir_id *words)
{
    if (size == 4)
        cv_pack(c, sums, count, words);
    for (uint32_t i = 0; size == 2 && i < count; i += 2)
        words[i / 2] = cv_pack_halves(c, sums + i, cv_min(count - i, 2));
}

static void store_block(lowering *c, const view *v, quantity offset, uint32_t size, const ir_id *words)
{
    quantity at = quantity_add(c, v->start, offset);
    for (uint32_t done = 0; done < size; done += WIDEST_ACCESS)
        view_write(c, v, quantity_plus(at, done), cv_min(size - done, WIDEST_ACCESS), words + done / 4);
}

void outputs_add_block(lowering *c, const outputs *out, span *rows, ir_id *sums)
{
    ir_id words[MAX_BLOCK_OUTPUTS];
    uint32_t size = ir_width(c->m, out->result.type) / 8;
    pack_sums(c, sums, rows->count, size, words);
    if (out->destination.base)
        store_block(c, &out->destination, quantity_times(rows->at, size), rows->count * size, words);
    if (rows->at.id && out->result.values) {
        collect(c, &out->result, rows, words, rows->count * size / 4);
        return;
    }
    cv_unpack(c, out->result.type, words, rows->count, sums);
    for (uint32_t i = 0; i < rows->count; i++)
        elements_set(c, &out->result, quantity_plus(rows->at, i), sums[i]);
}

#include "lower/coopvec/outputs.h"

#include "lower/coopvec/numbers.h"
#include "spv-legalize-matrix.h"

bool outputs_take_store(lowering *c, outputs *out)
{
    ir_inst *multiply = c->inst;
    ir_inst *store = c->coopvec->fused_store;
    if (!store)
        return true;
    c->inst = store;
    bool is_open = view_open(c, 0, &out->destination);
    out->destination.operands = (word_span){store->ops + 3, store->count - 3U};
    ir_remove(c->m, store);
    c->inst = multiply;
    c->coopvec->fused_store = NULL;
    return is_open;
}

static void read_bias_words(lowering *c, const outputs *out, quantity offset, uint32_t size, ir_id *words)
{
    quantity at = quantity_add(c, out->bias.start, offset);
    for (uint32_t done = 0; done < size; done += WIDEST_ACCESS)
        view_read(c, &out->bias, quantity_plus(at, done), lv_min(size - done, WIDEST_ACCESS),
                  words + done / 4);
}

static void read_bias(lowering *c, const outputs *out, const number_format *format, quantity first,
                      uint32_t count, ir_id *bias)
{
    ir_id words[MAX_BLOCK_OUTPUTS];
    read_bias_words(c, out, quantity_times(first, format->size), count * format->size, words);
    ir_id group = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (i % 4 == 0)
            group = cv_decode(c, format, words, i / 4, lv_min(count - i, 4), out->sum_type);
        bias[i] = cv_decode_scale(c, format, lv_extract(c, group, i % 4));
    }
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

void outputs_read_half_bias(lowering *c, const outputs *out, quantity first, uint32_t count, ir_id *bias)
{
    if (out->bias_format && out->bias_format->code == SPVL_MATRIX_F16) {
        read_bias_words(c, out, quantity_times(first, 2), 2 * count, bias);
        return;
    }
    ir_id wide[MAX_BLOCK_OUTPUTS] = {0};
    outputs_read_bias(c, out, first, count, wide);
    for (uint32_t i = 0; wide[0] && i < count; i += 2)
        bias[i / 2] = cv_convert_to_halves(c, wide + i, lv_min(count - i, 2));
}

/* Where the word is a sum of packed dot products, adds the last one again, here. A GPU then writes the sum
 * to the register that keeps it, and needs no move. The first addition is left unused. */
static ir_id with_last_term_here(lowering *c, ir_id word)
{
    const ir_inst *sum = ir_def(c->m, word);
    if (sum->op != SpvOpIAdd)
        return word;
    const ir_inst *term = ir_def(c->m, ir_right(sum));
    if (term->op != SpvOpSDot && term->op != SpvOpUDot && term->op != SpvOpSUDot)
        return word;
    ir_id again = ir_emit(&c->b, term->op, term->type, term->ops, term->count);
    return lv_binary(c, SpvOpIAdd, c->u32, ir_left(sum), again);
}

/* Ends the loop, and makes plain values of the `count` words that each of its turns made. */
static void collect(lowering *c, const elements *result, span *rows, const ir_id *block, uint32_t count)
{
    uint32_t turns = result->length.constant / rows->count;
    elements all = elements_make(c, c->u32, quantity_fixed(turns * count), true);
    for (turn_tree t = turns_of(rows); turns_next(c, &t);)
        for (uint32_t i = 0; i < count; i++)
            elements_set(c, &all, quantity_fixed(t.turn * count + i), with_last_term_here(c, block[i]));
    span_leave_loop(c, rows);
    ir_id *words = ARENA_ARRAY(&c->scratch, ir_id, all.length.constant);
    for (uint32_t i = 0; i < all.length.constant; i++)
        words[i] = elements_get(c, &all, quantity_fixed(i));
    lv_unpack(c, result->type, words, turns * rows->count, result->values);
}

static void store_block(lowering *c, const view *v, quantity offset, uint32_t size, const ir_id *words)
{
    quantity at = quantity_add(c, v->start, offset);
    for (uint32_t done = 0; done < size; done += WIDEST_ACCESS)
        view_write(c, v, quantity_plus(at, done), lv_min(size - done, WIDEST_ACCESS), words + done / 4);
}

void outputs_add_block(lowering *c, const outputs *out, span *rows, const ir_id *words)
{
    uint32_t size = ir_width(c->m, out->result.type) / 8;
    if (out->destination.base)
        store_block(c, &out->destination, quantity_times(rows->at, size), rows->count * size, words);
    if (!out->is_result_used)
        return;
    if (rows->at.id && out->result.values) {
        collect(c, &out->result, rows, words, rows->count * size / 4);
        return;
    }
    ir_id sums[MAX_BLOCK_OUTPUTS];
    lv_unpack(c, out->result.type, words, rows->count, sums);
    for (uint32_t i = 0; i < rows->count; i++)
        elements_set(c, &out->result, quantity_plus(rows->at, i), sums[i]);
}

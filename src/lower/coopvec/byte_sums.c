/* Sums by dot products of four 8-bit integers. Inputs past the last are zero, so the weights beside them do
 * not count. */
#include "lower/coopvec/kernel.h"
#include "lower/coopvec/numbers.h"
#include "lower/coopvec/word_pairs.h"

static ir_id sum_type(lowering *c, const kernel *k, uint32_t *count)
{
    *count = k->outputs;
    return c->u32;
}

static ir_id packed_dot(lowering *c, const kernel *k, ir_id four_weights, ir_id inputs)
{
    const uint32_t packing = SpvPackedVectorFormatPackedVectorFormat4x8Bit;
    bool is_signed = k->format->is_signed;
    if (is_signed == k->p->packed_input->is_signed)
        return IR_EMIT(&c->b, is_signed ? SpvOpSDot : SpvOpUDot, c->u32, four_weights, inputs, packing);
    return IR_EMIT(&c->b, SpvOpSUDot, c->u32, is_signed ? four_weights : inputs,
                   is_signed ? inputs : four_weights, packing);
}

static ir_id four_inputs(lowering *c, const kernel *k, quantity first)
{
    return elements_get(c, &k->p->x, quantity_divide(c, first, 4));
}

static void add_rows(lowering *c, kernel *k, quantity first, uint32_t count, weights *rows)
{
    for (uint32_t i = 0; i < count; i += 4) {
        ir_id inputs = four_inputs(c, k, quantity_plus(first, i));
        for (uint32_t row = 0; row < k->outputs; row++)
            kernel_add(c, k, row, packed_dot(c, k, rows[row].words[i / 4], inputs));
    }
}

/* Swaps the upper `bits` of each field of twice that size in `a` with the lower ones in `b`. */
static void exchange_fields(lowering *c, ir_id *a, ir_id *b, uint32_t bits, uint32_t lower)
{
    ir_id type = ir_type_of(c->m, *a);
    ir_id differing =
        lv_binary(c, SpvOpBitwiseXor, type, cv_shifted(c, SpvOpShiftRightLogical, *a, bits), *b);
    differing = cv_in_each_word(c, SpvOpBitwiseAnd, differing, lower);
    *b = lv_binary(c, SpvOpBitwiseXor, type, *b, differing);
    *a = lv_binary(c, SpvOpBitwiseXor, type, *a, cv_shifted(c, SpvOpShiftLeftLogical, differing, bits));
}

/* Of four words, as a square of bytes. Four pairs of words are two squares side by side. */
static void transpose(lowering *c, ir_id *square)
{
    exchange_fields(c, &square[0], &square[2], 16, 0xffff);
    exchange_fields(c, &square[1], &square[3], 16, 0xffff);
    exchange_fields(c, &square[0], &square[1], 8, 0xff00ff);
    exchange_fields(c, &square[2], &square[3], 8, 0xff00ff);
}

/* Adds up to four inputs to the outputs from `row` on, and returns for how many outputs that was. */
static uint32_t add_squares(lowering *c, kernel *k, uint32_t row, ir_id inputs, uint32_t count,
                            const weights *columns)
{
    const ir_id zeros[] = {ir_const_u32(c->m, 0), ir_const_u32(c->m, 0)};
    uint32_t squares = cv_words_at_once(c, (k->outputs - row + 3) / 4);
    ir_id lines[4], rows[4][2];
    for (uint32_t i = 0; i < 4; i++)
        lines[i] = cv_join_words(c, i < count ? &columns[i].words[row / 4] : zeros, squares);
    transpose(c, lines);
    for (uint32_t i = 0; i < 4; i++)
        lv_pack(c, &lines[i], 1, rows[i]);
    uint32_t done = lv_min(k->outputs - row, 4 * squares);
    for (uint32_t i = 0; i < done; i++)
        kernel_add(c, k, row + i, packed_dot(c, k, rows[i % 4][i / 4], inputs));
    return done;
}

static void add_columns(lowering *c, kernel *k, quantity first, uint32_t count, weights *columns)
{
    for (uint32_t i = 0; i < count; i += 4) {
        ir_id inputs = four_inputs(c, k, quantity_plus(first, i));
        for (uint32_t row = 0; row < k->outputs;)
            row += add_squares(c, k, row, inputs, count - i, &columns[i]);
    }
}

/* A dot product adds to a sum at no cost. */
static void begin_with_bias(lowering *c, kernel *k)
{
    outputs_read_bias(c, &k->p->y, k->first, k->outputs, k->sums);
}

static void finish(lowering *c, const kernel *k, ir_id *words)
{
    lv_pack(c, k->sums, k->outputs, words);
}

const arithmetic bytes_arithmetic = {sum_type, NULL, begin_with_bias, add_rows, add_columns, finish};

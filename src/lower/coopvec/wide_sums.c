/* Sums in f32 or in wrapping u32, for any format. By columns, four outputs share a vector. */
#include "lower/coopvec/kernel.h"
#include "lower/coopvec/numbers.h"

static ir_id sum_type(lowering *c, const kernel *k, uint32_t *count)
{
    *count = k->by_columns ? (k->outputs + 3) / 4 : k->outputs;
    return ir_type_vector(c->m, k->p->y.sum_type, k->by_columns ? 4 : 1);
}

static ir_id input_at(lowering *c, const product *p, quantity index)
{
    ir_id value = elements_get(c, &p->x, index);
    return p->y.sum_type == c->f32 ? lv_to_f32(c, value) : value;
}

/* Of the first `count` weights, since what lies beyond a row may be NaN. */
static ir_id dot(lowering *c, ir_id four_weights, const ir_id *inputs, ir_id input_vector, uint32_t count)
{
    if (input_vector)
        return kernel_operation(c, SpvOpDot, SpvOpNop, four_weights, input_vector);
    ir_id sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        ir_id term = kernel_operation(c, SpvOpFMul, SpvOpIMul, lv_extract(c, four_weights, i), inputs[i]);
        sum = sum ? kernel_operation(c, SpvOpFAdd, SpvOpIAdd, sum, term) : term;
    }
    return sum;
}

static ir_id decode(lowering *c, const kernel *k, weights *w, uint32_t group, uint32_t count)
{
    return number_is_fp8(k->format) ? cv_decode_pairs(c, kernel_fp8_pairs(c, k, w, group))
                                    : cv_decode(c, k->format, w->words, group, count, k->p->y.sum_type);
}

static void add_rows(lowering *c, kernel *k, quantity first, uint32_t count, weights *rows)
{
    const product *p = k->p;
    for (uint32_t group = 0; 4 * group < count; group++) {
        uint32_t left = lv_min(count - 4 * group, 4);
        ir_id inputs[4] = {0};
        for (uint32_t i = 0; i < left; i++)
            inputs[i] = input_at(c, p, quantity_plus(first, 4 * group + i));
        ir_id together = left == 4 && p->y.sum_type == c->f32 ? lv_gather(c, inputs, 4) : 0;
        for (uint32_t row = 0; row < k->outputs; row++) {
            ir_id decoded = decode(c, k, &rows[row], group, left);
            kernel_add(c, k, row, dot(c, decoded, inputs, together, left));
        }
    }
}

static void add_columns(lowering *c, kernel *k, quantity first, uint32_t count, weights *columns)
{
    const product *p = k->p;
    for (uint32_t i = 0; i < count; i++) {
        ir_id input = input_at(c, p, quantity_plus(first, i));
        if (p->y.sum_type == c->u32)
            input = lv_gather(c, (const ir_id[]){input, input, input, input}, 4);
        for (uint32_t group = 0; 4 * group < k->outputs; group++) {
            ir_id decoded = decode(c, k, &columns[i], group, lv_min(k->outputs - 4 * group, 4));
            kernel_add(c, k, group, kernel_operation(c, SpvOpVectorTimesScalar, SpvOpIMul, decoded, input));
        }
    }
}

static void read_bias(lowering *c, kernel *k)
{
    outputs_read_bias(c, &k->p->y, k->first, k->outputs, k->bias);
}

static void finish(lowering *c, const kernel *k, ir_id *words)
{
    ir_id sums[MAX_BLOCK_OUTPUTS] = {0};
    for (uint32_t i = 0; i < k->outputs; i++) {
        ir_id sum = k->by_columns ? lv_extract(c, k->sums[i / 4], i % 4) : k->sums[i];
        sum = cv_decode_scale(c, k->format, sum);
        sums[i] = k->bias[i] ? kernel_operation(c, SpvOpFAdd, SpvOpIAdd, sum, k->bias[i]) : sum;
    }
    if (ir_width(c->m, k->p->y.result.type) == 32) {
        lv_pack(c, sums, k->outputs, words);
        return;
    }
    for (uint32_t i = 0; i < k->outputs; i += 2)
        words[i / 2] = cv_pack_halves(c, sums + i, lv_min(k->outputs - i, 2));
}

const arithmetic wide_arithmetic = {sum_type, NULL, read_bias, add_rows, add_columns, finish};

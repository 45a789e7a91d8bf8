/* Sums in pairs of f16, for --coopvec-sums=f16: a GPU does both multiply-adds of a pair in one instruction.
 *
 * By rows, a pair holds two parts of one output's sum. By columns, it holds two outputs. A word of f16
 * weights is one pair. A word of FP8 weights is two, of its even bytes and of its odd ones. */
#include "lower/coopvec/kernel.h"
#include "lower/coopvec/numbers.h"

/* E4M3 weights are decoded to 1/256 of their value, and 256 times an input could overflow. So the inputs
 * make up for this much, and the finished sums for the rest. */
enum { F16_128 = 0x5800, F16_2 = 0x4000 };

static ir_id pair_type(lowering *c)
{
    return ir_type_vector(c->m, ir_type_float(c->m, 16), 2);
}

/* How far apart the two numbers of a pair are. */
static uint32_t gap_of(const kernel *k)
{
    return number_is_fp8(k->format) ? 2 : 1;
}

static uint32_t count_pairs(const kernel *k, uint32_t numbers)
{
    uint32_t gap = gap_of(k);
    return numbers / (2 * gap) * gap + lv_min(numbers % (2 * gap), gap);
}

static uint32_t first_of_pair(const kernel *k, uint32_t pair)
{
    return pair / gap_of(k) * 2 * gap_of(k) + pair % gap_of(k);
}

static uint32_t pair_holding(const kernel *k, uint32_t number)
{
    return number / (2 * gap_of(k)) * gap_of(k) + number % gap_of(k);
}

static uint32_t lane_holding(const kernel *k, uint32_t number)
{
    return number / gap_of(k) % 2;
}

static ir_id sum_type(lowering *c, const kernel *k, uint32_t *count)
{
    *count = k->by_columns ? count_pairs(k, k->outputs) : k->outputs;
    return pair_type(c);
}

static ir_id times(lowering *c, ir_id pair, uint32_t factor_bits)
{
    return kernel_operation(c, SpvOpFMul, SpvOpNop, pair, ir_const_bits(c->m, pair_type(c), factor_bits));
}

/* Of the `count` inputs from `first` on. One past them is zero. */
static ir_id gather_inputs(lowering *c, const kernel *k, quantity first, uint32_t count, uint32_t pair)
{
    ir_id halves[2];
    for (uint32_t i = 0, at = first_of_pair(k, pair); i < 2; i++, at += gap_of(k))
        halves[i] = at < count ? elements_get(c, &k->p->x, quantity_plus(first, at))
                               : ir_const_null(c->m, k->p->x.type);
    ir_id inputs = lv_gather(c, halves, 2);
    return k->format->code == SPVL_MATRIX_E4M3 ? times(c, inputs, F16_128) : inputs;
}

/* A driver would pack them again in each turn. */
static void pack_inputs(lowering *c, kernel *k)
{
    if (k->p->column_style != SPAN_STRAIGHT)
        return;
    uint32_t count = count_pairs(k, k->p->columns.constant);
    ir_id *pairs = ARENA_ARRAY(&c->scratch, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        pairs[i] = gather_inputs(c, k, quantity_fixed(0), k->p->columns.constant, i);
    k->pairs = pairs;
}

static ir_id input_pair(lowering *c, const kernel *k, quantity first, uint32_t count, uint32_t pair)
{
    return k->pairs ? k->pairs[first.constant / 2 + pair] : gather_inputs(c, k, first, count, pair);
}

static ir_id weight_bits(lowering *c, const kernel *k, weights *w, uint32_t pair)
{
    return number_is_fp8(k->format) ? kernel_fp8_pairs(c, k, w, pair / 2)[pair % 2] : w->words[pair];
}

static void multiply_add(lowering *c, kernel *k, uint32_t sum, ir_id bits, ir_id inputs)
{
    ir_id pair = lv_bitcast(c, pair_type(c), bits);
    kernel_add(c, k, sum, kernel_operation(c, SpvOpFMul, SpvOpNop, pair, inputs));
}

static void add_rows(lowering *c, kernel *k, quantity first, uint32_t count, weights *rows)
{
    for (uint32_t pair = 0; pair < count_pairs(k, count); pair++) {
        ir_id inputs = input_pair(c, k, first, count, pair);
        for (uint32_t row = 0; row < k->outputs; row++) {
            ir_id bits = weight_bits(c, k, &rows[row], pair);
            if (first_of_pair(k, pair) + gap_of(k) >= count) /* What lies beyond a row may be NaN. */
                bits = lv_with(c, SpvOpBitwiseAnd, bits, 0xffff);
            multiply_add(c, k, row, bits, inputs);
        }
    }
}

static ir_id shuffle(lowering *c, ir_id a, ir_id b, uint32_t first, uint32_t second)
{
    return IR_EMIT(&c->b, SpvOpVectorShuffle, ir_type_of(c->m, a), a, b, first, second);
}

static void add_columns(lowering *c, kernel *k, quantity first, uint32_t count, weights *columns)
{
    for (uint32_t i = 0; i < count; i++) {
        ir_id inputs = input_pair(c, k, first, count, pair_holding(k, i));
        ir_id twice = shuffle(c, inputs, inputs, lane_holding(k, i), lane_holding(k, i));
        for (uint32_t pair = 0; pair < count_pairs(k, k->outputs); pair++)
            multiply_add(c, k, pair, weight_bits(c, k, &columns[i], pair), twice);
    }
}

/* Outputs `a` and `b` as a pair. */
static ir_id totals(lowering *c, const kernel *k, uint32_t a, uint32_t b)
{
    if (k->by_columns)
        return shuffle(c, k->sums[pair_holding(k, a)], k->sums[pair_holding(k, b)], lane_holding(k, a),
                       2 + lane_holding(k, b));
    ir_id halves[2];
    for (uint32_t i = 0; i < 2; i++) {
        ir_id low = lv_extract(c, k->sums[i ? b : a], 0);
        halves[i] = kernel_operation(c, SpvOpFAdd, SpvOpNop, low, lv_extract(c, k->sums[i ? b : a], 1));
    }
    return lv_gather(c, halves, 2);
}

static void read_bias(lowering *c, kernel *k)
{
    outputs_read_half_bias(c, &k->p->y, k->first, k->outputs, k->bias);
}

static void finish(lowering *c, const kernel *k, ir_id *words)
{
    for (uint32_t i = 0; i < k->outputs; i += 2) {
        ir_id pair = totals(c, k, i, lv_min(i + 1, k->outputs - 1));
        if (k->format->code == SPVL_MATRIX_E4M3)
            pair = times(c, pair, F16_2);
        if (k->bias[i / 2])
            pair =
                kernel_operation(c, SpvOpFAdd, SpvOpNop, pair, lv_bitcast(c, pair_type(c), k->bias[i / 2]));
        words[i / 2] = lv_bitcast(c, c->u32, pair);
    }
}

const arithmetic halves_arithmetic = {sum_type, pack_inputs, read_bias, add_rows, add_columns, finish};

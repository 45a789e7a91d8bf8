/* Sums in pairs of f16, for --coopvec-sums=f16: a GPU does both multiply-adds of a pair in one instruction.
 *
 * By rows, a pair holds two parts of one output's sum. By columns, it holds two outputs. A word of f16
 * weights is one pair. A word of FP8 weights is two, of its even bytes and of its odd ones, unless it has
 * only one or two weights. */
#include "lower/coopvec/kernel.h"
#include "lower/coopvec/numbers.h"

static ir_id pair_type(lowering *c)
{
    return ir_type_vector(c->m, ir_type_float(c->m, 16), 2);
}

static uint32_t count_pairs(uint32_t numbers)
{
    return (numbers + 1) / 2;
}

/* How far apart the two numbers of a pair are, in the word of weights that has number `at` of `count`. */
static uint32_t gap_at(const kernel *k, uint32_t count, uint32_t at)
{
    return number_is_fp8(k->format) && count - at / 4 * 4 > 2 ? 2 : 1;
}

/* Which of `count` numbers a lane of a pair holds. It may be one past them. */
static uint32_t number_in(const kernel *k, uint32_t count, uint32_t pair, uint32_t lane)
{
    uint32_t gap = gap_at(k, count, 2 * pair);
    return pair / gap * 2 * gap + pair % gap + lane * gap;
}

typedef struct {
    uint32_t pair, lane;
} pair_place;

static pair_place place_of(const kernel *k, uint32_t count, uint32_t number)
{
    uint32_t gap = gap_at(k, count, number);
    return (pair_place){number / (2 * gap) * gap + number % gap, number / gap % 2};
}

static ir_id sum_type(lowering *c, const kernel *k, uint32_t *count)
{
    *count = k->by_columns ? count_pairs(k->outputs) : k->outputs;
    return pair_type(c);
}

static ir_id doubled(lowering *c, ir_id pair, uint32_t times)
{
    enum { F16_ONE = 0x3c00, F16_BINADE = 0x0400 };
    ir_id factor = ir_const_bits(c->m, pair_type(c), F16_ONE + times * F16_BINADE);
    return kernel_operation(c, SpvOpFMul, SpvOpNop, pair, factor);
}

/* Of the `count` inputs from `first` on. One past them is zero. */
static ir_id gather_inputs(lowering *c, const kernel *k, quantity first, uint32_t count, uint32_t pair)
{
    ir_id halves[2];
    for (uint32_t i = 0; i < 2; i++) {
        uint32_t at = number_in(k, count, pair, i);
        halves[i] = at < count ? elements_get(c, &k->p->x, quantity_plus(first, at))
                               : ir_const_null(c->m, k->p->x.type);
    }
    ir_id inputs = lv_gather(c, halves, 2);
    bool needs_doubling = k->format->code == SPVL_MATRIX_E4M3 && !k->p->is_x_doubled;
    return needs_doubling ? doubled(c, inputs, E4M3_INPUT_DOUBLINGS) : inputs;
}

/* A driver would pack them again in each turn. */
static void pack_inputs(lowering *c, kernel *k)
{
    if (k->p->column_style != SPAN_STRAIGHT)
        return;
    uint32_t count = count_pairs(k->p->columns.constant);
    ir_id *pairs = ARENA_ARRAY(&c->scratch, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        pairs[i] = gather_inputs(c, k, quantity_fixed(0), k->p->columns.constant, i);
    k->pairs = pairs;
}

static ir_id input_pair(lowering *c, const kernel *k, quantity first, uint32_t count, uint32_t pair)
{
    return k->pairs ? k->pairs[first.constant / 2 + pair] : gather_inputs(c, k, first, count, pair);
}

/* If `count` FP8 weights end with two in a word, moves the second to byte 2, to make one pair of them. */
static void pair_last_two(lowering *c, const kernel *k, weights *w, uint32_t count)
{
    if (!number_is_fp8(k->format) || count % 4 != 2)
        return;
    ir_id *word = &w->words[count / 4];
    ir_id high = lv_with(c, SpvOpShiftLeftLogical, lv_with(c, SpvOpShiftRightLogical, *word, 8), 16);
    *word = lv_binary(c, SpvOpBitwiseOr, c->u32, lv_with(c, SpvOpBitwiseAnd, *word, 0xffff), high);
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
    for (uint32_t row = 0; row < k->outputs; row++)
        pair_last_two(c, k, &rows[row], count);
    for (uint32_t pair = 0; pair < count_pairs(count); pair++) {
        ir_id inputs = input_pair(c, k, first, count, pair);
        for (uint32_t row = 0; row < k->outputs; row++) {
            ir_id bits = weight_bits(c, k, &rows[row], pair);
            if (number_in(k, count, pair, 1) >= count) /* What lies beyond a row may be NaN. */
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
        pair_place input = place_of(k, count, i);
        ir_id inputs = input_pair(c, k, first, count, input.pair);
        ir_id twice = shuffle(c, inputs, inputs, input.lane, input.lane);
        pair_last_two(c, k, &columns[i], k->outputs);
        for (uint32_t pair = 0; pair < count_pairs(k->outputs); pair++)
            multiply_add(c, k, pair, weight_bits(c, k, &columns[i], pair), twice);
    }
}

/* Outputs `a` and `b` as a pair. */
static ir_id totals(lowering *c, const kernel *k, uint32_t a, uint32_t b)
{
    if (k->by_columns) {
        pair_place low = place_of(k, k->outputs, a), high = place_of(k, k->outputs, b);
        return shuffle(c, k->sums[low.pair], k->sums[high.pair], low.lane, 2 + high.lane);
    }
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
            pair = doubled(c, pair, 1);
        if (k->bias[i / 2])
            pair =
                kernel_operation(c, SpvOpFAdd, SpvOpNop, pair, lv_bitcast(c, pair_type(c), k->bias[i / 2]));
        words[i / 2] = lv_bitcast(c, c->u32, pair);
    }
}

const arithmetic halves_arithmetic = {sum_type, pack_inputs, read_bias, add_rows, add_columns, finish};

/* Each turn of the outer loop makes a block of outputs, in at most four running sums, from 16-byte loads.
 *
 *   By rows:     four outputs. A load holds weights of one output: a dot product with the inputs.
 *   By columns:  the outputs that one load spans. It holds weights of one input: a scaled vector.
 *
 * Up to a limit the walk over the inputs is straight code, so that they stay in registers. */
#include "lower/coopvec/product.h"

#include "lower/coopvec/numbers.h"

enum {
    SUMS = 4,
    MAX_STRAIGHT_PRODUCTS = 64, /* In a whole multiply. */
    MAX_TURN_PRODUCTS = 1024,   /* In one turn of the outer loop. */
    INNER_TURN_PRODUCTS = 128,  /* In one turn of the inner loop, where there is one. */
};

typedef struct {
    const product *p;
    const number_format *format;
    bool by_columns;
    matrix_steps steps;

    /* Of the current block of outputs. */
    uint32_t outputs, sum_count;
    quantity starts[SUMS]; /* Of each row, or of the block within a column. */
    ir_id sums[SUMS];
} kernel;

static uint32_t outputs_per_turn(const number_format *format, bool by_columns)
{
    return by_columns ? CHUNK_BYTES / format->size : BAND_LINES;
}

void product_plan(product *p, const cases *formats)
{
    bool may_be_by_columns = p->w.by_columns.values[0];
    uint32_t outputs = outputs_per_turn(number_format_of(formats->values[0]), may_be_by_columns);
    if (!p->rows.id)
        outputs = cv_min(outputs, p->rows.constant);
    /* With a copy of the code for each format, keep each small. */
    bool is_straight = formats->count == 1 && span_style_for(p->columns) == SPAN_STRAIGHT &&
                       outputs * p->columns.constant <= MAX_TURN_PRODUCTS;
    p->column_style = is_straight ? SPAN_STRAIGHT : SPAN_LOOP;
    is_straight = is_straight && !p->rows.id && p->rows.constant * p->columns.constant <= MAX_STRAIGHT_PRODUCTS;
    p->row_style = is_straight ? SPAN_STRAIGHT : SPAN_ROLLED;
}

static ir_id keep_precise(lowering *c, ir_id value)
{
    ir_copy_decoration(c->m, c->inst->id, value, SpvDecorationNoContraction);
    return value;
}

ir_id product_arithmetic(lowering *c, SpvOp float_op, SpvOp integer_op, ir_id a, ir_id b)
{
    ir_id type = ir_type_of(c->m, a);
    if (ir_scalar_type(c->m, type) == c->u32)
        return cv_binary(c, integer_op, type, a, b);
    return keep_precise(c, cv_binary(c, float_op, type, a, b));
}

static void add_to_sum(lowering *c, kernel *k, uint32_t sum, ir_id term)
{
    k->sums[sum] = k->sums[sum] ? product_arithmetic(c, SpvOpFAdd, SpvOpIAdd, k->sums[sum], term) : term;
}

/* Of the first `count` weights, since what lies beyond a row may be NaN. */
static ir_id dot(lowering *c, ir_id weights, const ir_id *inputs, ir_id input_vector, uint32_t count)
{
    if (count == 4 && ir_type_of(c->m, inputs[0]) == c->f32)
        return keep_precise(c, cv_binary(c, SpvOpDot, c->f32, weights, input_vector));
    ir_id sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        ir_id term = product_arithmetic(c, SpvOpFMul, SpvOpIMul, cv_extract(c, weights, i), inputs[i]);
        sum = sum ? product_arithmetic(c, SpvOpFAdd, SpvOpIAdd, sum, term) : term;
    }
    return sum;
}

/* Inputs past the last are zero, so the weights beside them do not count. */
static ir_id packed_dot(lowering *c, const kernel *k, ir_id weights, ir_id inputs)
{
    const uint32_t packing = SpvPackedVectorFormatPackedVectorFormat4x8Bit;
    bool is_signed = k->format->is_signed;
    if (is_signed == k->p->packed_input->is_signed)
        return IR_EMIT(&c->b, is_signed ? SpvOpSDot : SpvOpUDot, c->u32, weights, inputs, packing);
    return IR_EMIT(&c->b, SpvOpSUDot, c->u32, is_signed ? weights : inputs, is_signed ? inputs : weights, packing);
}

/* Adds `count` inputs from `first` on, which one chunk of each row covers. */
static void add_row_chunks(lowering *c, kernel *k, quantity first, uint32_t count)
{
    const product *p = k->p;
    ir_id inputs[CHUNK_BYTES] = {0};
    ir_id groups[CHUNK_BYTES / 4] = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (!p->packed_input)
            inputs[i] = elements_get(c, &p->x, quantity_plus(first, i));
        else if (i % 4 == 0)
            groups[i / 4] = elements_get(c, &p->x, quantity_divide(c, quantity_plus(first, i), 4));
        if (i % 4 == 3 && p->x.type == c->f32)
            groups[i / 4] = cv_gather(c, inputs + i - 3, 4);
    }

    quantity offset = matrix_byte_offset(c, &k->steps, quantity_times(first, k->format->size));
    for (uint32_t row = 0; row < k->outputs; row++) {
        ir_id words[CHUNK_BYTES / 4];
        view_read(c, &p->w.memory, quantity_add(c, k->starts[row], offset), count * k->format->size, words);
        for (uint32_t i = 0; i < count; i += 4) {
            uint32_t left = cv_min(count - i, 4);
            ir_id term = p->packed_input ? packed_dot(c, k, words[i / 4], groups[i / 4])
                                         : dot(c, cv_decode(c, k->format, words, i / 4, left, p->x.type),
                                               inputs + i, groups[i / 4], left);
            add_to_sum(c, k, row, term);
        }
    }
}

static void add_column_chunk(lowering *c, kernel *k, quantity column)
{
    const product *p = k->p;
    ir_id input = elements_get(c, &p->x, column);
    if (p->x.type == c->u32)
        input = cv_gather(c, (const ir_id[]){input, input, input, input}, 4);
    ir_id words[CHUNK_BYTES / 4];
    quantity at = quantity_add(c, k->starts[0], matrix_line_offset(c, &k->steps, column));
    view_read(c, &p->w.memory, at, k->outputs * k->format->size, words);
    for (uint32_t sum = 0; sum < k->sum_count; sum++) {
        ir_id weights = cv_decode(c, k->format, words, sum, cv_min(k->outputs - 4 * sum, 4), p->x.type);
        add_to_sum(c, k, sum, product_arithmetic(c, SpvOpVectorTimesScalar, SpvOpIMul, weights, input));
    }
}

static void add_inputs(lowering *c, kernel *k, quantity first, uint32_t count)
{
    uint32_t step = k->by_columns ? 1 : CHUNK_BYTES / k->format->size;
    for (uint32_t i = 0; i < count; i += step) {
        if (k->by_columns)
            add_column_chunk(c, k, quantity_plus(first, i));
        else
            add_row_chunks(c, k, quantity_plus(first, i), cv_min(count - i, step));
    }
}

/* Sums cross the turns of a loop in a variable, whose fixed indices let the driver keep it in registers. */
static void add_inputs_in_loop(lowering *c, kernel *k)
{
    const product *p = k->p;
    uint32_t block = INNER_TURN_PRODUCTS / outputs_per_turn(k->format, k->by_columns);
    if (p->columns.id || p->columns.constant <= MAX_STRAIGHT_LENGTH)
        block = k->by_columns ? BAND_LINES : CHUNK_BYTES / k->format->size;
    ir_id type = ir_type_vector(c->m, p->x.type, k->by_columns ? 4 : 1);
    elements kept = elements_make(c, type, quantity_fixed(k->sum_count), true);
    for (uint32_t i = 0; i < k->sum_count; i++)
        elements_set(c, &kept, quantity_fixed(i), ir_const_null(c->m, type));
    for (span s = span_over(p->columns, block, p->column_style); span_next(c, &s);) {
        for (uint32_t i = 0; i < k->sum_count; i++)
            k->sums[i] = elements_get(c, &kept, quantity_fixed(i));
        add_inputs(c, k, s.at, s.count);
        for (uint32_t i = 0; i < k->sum_count; i++)
            elements_set(c, &kept, quantity_fixed(i), k->sums[i]);
    }
    for (uint32_t i = 0; i < k->sum_count; i++)
        k->sums[i] = elements_get(c, &kept, quantity_fixed(i));
}

static void begin_block(lowering *c, kernel *k, quantity first, uint32_t count)
{
    k->outputs = count;
    k->sum_count = k->by_columns ? (count + 3) / 4 : count;
    for (uint32_t i = 0; i < SUMS; i++)
        k->sums[i] = 0;
    for (uint32_t i = 0; i < (k->by_columns ? 1 : count); i++) {
        quantity offset = k->by_columns ? matrix_byte_offset(c, &k->steps, quantity_times(first, k->format->size))
                                        : matrix_line_offset(c, &k->steps, quantity_plus(first, i));
        k->starts[i] = quantity_add(c, k->p->w.memory.start, offset);
    }
}

void product_emit(lowering *c, const product *p, const number_format *format, bool by_columns)
{
    kernel k = {.p = p, .format = format, .by_columns = by_columns};
    k.steps = matrix_steps_for(c, &p->w, quantity_times(by_columns ? p->rows : p->columns, format->size));
    for (span s = span_over(p->rows, outputs_per_turn(format, by_columns), p->row_style); span_next(c, &s);) {
        begin_block(c, &k, s.at, s.count);
        if (p->column_style == SPAN_STRAIGHT)
            add_inputs(c, &k, quantity_fixed(0), p->columns.constant);
        else
            add_inputs_in_loop(c, &k);
        for (uint32_t i = 0; i < s.count; i++) {
            ir_id sum = by_columns ? cv_extract(c, k.sums[i / 4], i % 4) : k.sums[i];
            elements_set(c, &p->y, quantity_plus(s.at, i), cv_decode_scale(c, format, sum));
        }
    }
}

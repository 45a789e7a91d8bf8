/* Each turn of the outer loop makes a group of four outputs, in one of two ways.
 *
 * By rows, a load holds 16 bytes of weights for one output, and adds a dot product to that output's sum.
 * By columns, a load holds the four weights for one input, and adds a scaled vector to one vector sum.
 *
 * Up to a limit the walk over the inputs is straight code, so that they stay in registers. Past it they are
 * an indexed local, and a turn makes four groups from each read of it. Loads of weights come in batches ahead
 * of their arithmetic, so that their latencies overlap. */
#include "lower/coopvec/product.h"

#include "lower/coopvec/numbers.h"

enum {
    BATCH_LOADS = 16,
    MAX_STRAIGHT_PRODUCTS = 64, /* In a whole multiply. */
    MAX_GROUPS = MAX_BLOCK_OUTPUTS / GROUP_OUTPUTS,
};

typedef struct {
    ir_id words[CHUNK_BYTES / 4];
} chunk;

/* Makes one group. */
typedef struct {
    const product *p;
    const number_format *format;
    bool by_columns;
    matrix_steps steps;

    uint32_t outputs, sum_count;
    quantity starts[GROUP_OUTPUTS]; /* Of each row, or of the group within a column. */
    ir_id sums[GROUP_OUTPUTS], bias[GROUP_OUTPUTS];
    elements kept; /* The sums, between turns of the inner loop. */
} kernel;

void product_plan(product *p, const cases *formats)
{
    /* With a copy of the code for each format, keep each small. */
    bool is_straight = formats->count == 1 && span_style_for(p->columns) == SPAN_STRAIGHT;
    bool is_long = p->columns.constant > MAX_STRAIGHT_LENGTH;
    p->block = is_long && !p->rows.id && formats->count == 1 ? MAX_BLOCK_OUTPUTS : GROUP_OUTPUTS;
    p->column_style = is_straight ? SPAN_STRAIGHT : SPAN_LOOP;
    is_straight =
        is_straight && !p->rows.id && p->rows.constant * p->columns.constant <= MAX_STRAIGHT_PRODUCTS;
    p->row_style = is_straight ? SPAN_STRAIGHT : SPAN_ROLLED;
}

static ir_id input_at(lowering *c, const product *p, quantity index)
{
    ir_id value = elements_get(c, &p->x, index);
    return p->x.type == c->f32 ? cv_to_f32(c, value) : value;
}

static void add_to_sum(lowering *c, kernel *k, uint32_t sum, ir_id term)
{
    k->sums[sum] = k->sums[sum] ? cv_sum_arithmetic(c, SpvOpFAdd, SpvOpIAdd, k->sums[sum], term) : term;
}

/* Of the first `count` weights, since what lies beyond a row may be NaN. */
static ir_id dot(lowering *c, ir_id weights, const ir_id *inputs, ir_id input_vector, uint32_t count)
{
    if (input_vector)
        return cv_sum_arithmetic(c, SpvOpDot, SpvOpNop, weights, input_vector);
    ir_id sum = 0;
    for (uint32_t i = 0; i < count; i++) {
        ir_id term = cv_sum_arithmetic(c, SpvOpFMul, SpvOpIMul, cv_extract(c, weights, i), inputs[i]);
        sum = sum ? cv_sum_arithmetic(c, SpvOpFAdd, SpvOpIAdd, sum, term) : term;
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
    return IR_EMIT(&c->b, SpvOpSUDot, c->u32, is_signed ? weights : inputs, is_signed ? inputs : weights,
                   packing);
}

/* Adds `count` inputs from `first` on, given the chunk of each row that covers them. */
static void add_row_chunks(lowering *c, kernel *k, quantity first, uint32_t count, const chunk *chunks)
{
    const product *p = k->p;
    for (uint32_t group = 0; 4 * group < count; group++, first = quantity_plus(first, 4)) {
        uint32_t left = cv_min(count - 4 * group, 4);
        ir_id inputs[4] = {0};
        for (uint32_t i = 0; !p->packed_input && i < left; i++)
            inputs[i] = input_at(c, p, quantity_plus(first, i));
        ir_id together = 0;
        if (p->packed_input)
            together = elements_get(c, &p->x, quantity_divide(c, first, 4));
        else if (left == 4 && p->x.type == c->f32)
            together = cv_gather(c, inputs, 4);

        for (uint32_t row = 0; row < k->outputs; row++) {
            const ir_id *words = chunks[row].words;
            if (p->packed_input)
                add_to_sum(c, k, row, packed_dot(c, k, words[group], together));
            else
                add_to_sum(
                    c, k, row,
                    dot(c, cv_decode(c, k->format, words, group, left, p->x.type), inputs, together, left));
        }
    }
}

static void add_batch_by_rows(lowering *c, kernel *k, quantity first, uint32_t count)
{
    uint32_t size = k->format->size;
    uint32_t step = CHUNK_BYTES / size;
    chunk chunks[BATCH_LOADS / GROUP_OUTPUTS][GROUP_OUTPUTS];
    for (uint32_t i = 0; i < count; i += step) {
        quantity offset = matrix_byte_offset(c, &k->steps, quantity_times(quantity_plus(first, i), size));
        for (uint32_t row = 0; row < k->outputs; row++)
            view_read(c, &k->p->w.memory, quantity_add(c, k->starts[row], offset),
                      cv_min(count - i, step) * size, chunks[i / step][row].words);
    }
    for (uint32_t i = 0; i < count; i += step)
        add_row_chunks(c, k, quantity_plus(first, i), cv_min(count - i, step), chunks[i / step]);
}

static void add_batch_by_columns(lowering *c, kernel *k, quantity first, uint32_t count)
{
    const product *p = k->p;
    chunk chunks[BATCH_LOADS];
    for (uint32_t i = 0; i < count; i++) {
        quantity at =
            quantity_add(c, k->starts[0], matrix_line_offset(c, &k->steps, quantity_plus(first, i)));
        view_read(c, &p->w.memory, at, k->outputs * k->format->size, chunks[i].words);
    }
    for (uint32_t i = 0; i < count; i++) {
        ir_id input = input_at(c, p, quantity_plus(first, i));
        if (p->x.type == c->u32)
            input = cv_gather(c, (const ir_id[]){input, input, input, input}, 4);
        ir_id weights = cv_decode(c, k->format, chunks[i].words, 0, k->outputs, p->x.type);
        add_to_sum(c, k, 0, cv_sum_arithmetic(c, SpvOpVectorTimesScalar, SpvOpIMul, weights, input));
    }
}

static void add_inputs(lowering *c, kernel *k, quantity first, uint32_t count)
{
    uint32_t batch =
        k->by_columns ? BATCH_LOADS : BATCH_LOADS / GROUP_OUTPUTS * CHUNK_BYTES / k->format->size;
    for (uint32_t i = 0; i < count; i += batch) {
        if (k->by_columns)
            add_batch_by_columns(c, k, quantity_plus(first, i), cv_min(count - i, batch));
        else
            add_batch_by_rows(c, k, quantity_plus(first, i), cv_min(count - i, batch));
    }
}

static void keep_sums(lowering *c, const kernel *k)
{
    for (uint32_t i = 0; i < k->sum_count; i++)
        elements_set(c, &k->kept, quantity_fixed(i),
                     k->sums[i] ? k->sums[i] : ir_const_null(c->m, k->kept.type));
}

static void recall_sums(lowering *c, kernel *k)
{
    for (uint32_t i = 0; i < k->sum_count; i++)
        k->sums[i] = elements_get(c, &k->kept, quantity_fixed(i));
}

/* Sums cross the turns in a variable, whose fixed indices let the driver keep it in registers. */
static void add_inputs_in_loop(lowering *c, kernel *groups, uint32_t count)
{
    const product *p = groups->p;
    ir_id type = ir_type_vector(c->m, p->x.type, groups->by_columns ? GROUP_OUTPUTS : 1);
    for (uint32_t g = 0; g < count; g++) {
        groups[g].kept = elements_make(c, type, quantity_fixed(groups[g].sum_count), true);
        keep_sums(c, &groups[g]);
    }
    uint32_t inputs = groups->by_columns ? BAND_LINES : CHUNK_BYTES / groups->format->size;
    for (span s = span_over(p->columns, inputs, p->column_style); span_next(c, &s);) {
        for (uint32_t g = 0; g < count; g++) {
            recall_sums(c, &groups[g]);
            add_inputs(c, &groups[g], s.at, s.count);
            keep_sums(c, &groups[g]);
        }
    }
    for (uint32_t g = 0; g < count; g++)
        recall_sums(c, &groups[g]);
}

static void begin_group(lowering *c, kernel *k, quantity first, uint32_t count)
{
    k->outputs = count;
    k->sum_count = k->by_columns ? 1 : count;
    for (uint32_t i = 0; i < k->sum_count; i++) {
        quantity offset = k->by_columns
                              ? matrix_byte_offset(c, &k->steps, quantity_times(first, k->format->size))
                              : matrix_line_offset(c, &k->steps, quantity_plus(first, i));
        k->starts[i] = quantity_add(c, k->p->w.memory.start, offset);
    }
    outputs_read_bias(c, &k->p->y, first, count, k->bias);
}

static ir_id finished_sum(lowering *c, const kernel *k, uint32_t i)
{
    ir_id sum = cv_decode_scale(c, k->format, k->by_columns ? cv_extract(c, k->sums[0], i) : k->sums[i]);
    return k->bias[i] ? cv_sum_arithmetic(c, SpvOpFAdd, SpvOpIAdd, sum, k->bias[i]) : sum;
}

void product_emit(lowering *c, const product *p, const number_format *format, bool by_columns)
{
    kernel blank = {.p = p, .format = format, .by_columns = by_columns};
    blank.steps = matrix_steps_for(c, &p->w, quantity_times(by_columns ? p->rows : p->columns, format->size));
    for (span s = span_over(p->rows, p->block, p->row_style); span_next(c, &s);) {
        kernel groups[MAX_GROUPS] = {blank, blank, blank, blank};
        uint32_t count = 0;
        for (uint32_t i = 0; i < s.count; i += GROUP_OUTPUTS)
            begin_group(c, &groups[count++], quantity_plus(s.at, i), cv_min(s.count - i, GROUP_OUTPUTS));
        if (p->column_style == SPAN_STRAIGHT)
            add_inputs(c, groups, quantity_fixed(0), p->columns.constant);
        else
            add_inputs_in_loop(c, groups, count);

        ir_id sums[MAX_BLOCK_OUTPUTS];
        for (uint32_t i = 0; i < s.count; i++)
            sums[i] = finished_sum(c, &groups[i / GROUP_OUTPUTS], i % GROUP_OUTPUTS);
        outputs_add_block(c, &p->y, &s, sums);
    }
}

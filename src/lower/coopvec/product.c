/* Each turn of the outer loop makes a block of outputs, in groups: see kernel.h.
 *
 * Up to a limit the walk over the inputs is straight code, so that they stay in registers. Past it they are
 * an indexed local, and a turn makes more outputs from each read of it. Loads of weights come in batches
 * ahead of their arithmetic, so that their latencies overlap and a GPU's compiler can join them. */
#include "lower/coopvec/kernel.h"
#include "lower/coopvec/numbers.h"

enum {
    BATCH_LOADS = 16,
    MAX_STRAIGHT_PRODUCTS = 64, /* In a whole multiply. */
    MAX_GROUPS = MAX_BLOCK_OUTPUTS / ROW_GROUP,
};

void product_plan(product *p, const cases *formats, span_style input_style)
{
    /* With a copy of the code for each format, keep each small. */
    p->has_one_format = formats->count == 1;
    bool is_straight = p->has_one_format && input_style == SPAN_STRAIGHT;
    p->column_style = is_straight ? SPAN_STRAIGHT : SPAN_LOOP;
    is_straight =
        is_straight && !p->rows.id && p->rows.constant * p->columns.constant <= MAX_STRAIGHT_PRODUCTS;
    p->row_style = is_straight ? SPAN_STRAIGHT : SPAN_ROLLED;
}

/* A larger block reads a column in fewer loads, but its code takes longer to compile. */
static uint32_t block_for(const kernel *k)
{
    const product *p = k->p;
    if (p->rows.id || !p->has_one_format)
        return ROW_GROUP;
    if (p->columns.constant > MAX_STRAIGHT_LENGTH)
        return p->column_style == SPAN_STRAIGHT ? ROW_GROUP / 2 : MAX_BLOCK_OUTPUTS;
    /* Integers that are unpacked one by one cost more than their loads, and more sums only take registers. */
    if (!k->by_columns || (p->arithmetic == &wide_arithmetic && !k->format->is_float))
        return ROW_GROUP;
    bool is_cheap = p->arithmetic == &halves_arithmetic && k->format->size == 2;
    return is_cheap && p->rows.constant % MAX_BLOCK_OUTPUTS == 0 ? MAX_BLOCK_OUTPUTS : 2 * ROW_GROUP;
}

ir_id kernel_operation(lowering *c, SpvOp float_op, SpvOp integer_op, ir_id a, ir_id b)
{
    ir_id type = ir_type_of(c->m, a);
    if (ir_scalar_type(c->m, type) == c->u32)
        return lv_binary(c, integer_op, type, a, b);
    ir_id value = lv_binary(c, float_op, float_op == SpvOpDot ? c->f32 : type, a, b);
    ir_copy_decoration(c->m, c->inst->id, value, SpvDecorationNoContraction);
    return value;
}

void kernel_add(lowering *c, kernel *k, uint32_t sum, ir_id term)
{
    k->sums[sum] = k->sums[sum] ? kernel_operation(c, SpvOpFAdd, SpvOpIAdd, k->sums[sum], term) : term;
}

const ir_id *kernel_fp8_pairs(lowering *c, const kernel *k, weights *w, uint32_t word)
{
    ir_id *pairs = &w->pairs[2 * (size_t)word];
    if (!*pairs)
        cv_widen_fp8(c, k->format, &w->words[word], w->count - word, pairs);
    return pairs;
}

/* Appends up to a chunk. */
static void read_weights(lowering *c, const kernel *k, quantity at, uint32_t size, weights *w)
{
    view_read(c, &k->p->w.memory, at, size, &w->words[w->count]);
    w->count += (size + 3) / 4;
}

static void add_batch_by_rows(lowering *c, kernel *k, quantity first, uint32_t count)
{
    uint32_t size = k->format->size;
    uint32_t step = CHUNK_BYTES / size;
    weights chunks[BATCH_LOADS / ROW_GROUP][ROW_GROUP] = {0};
    for (uint32_t i = 0; i < count; i += step) {
        quantity offset = matrix_byte_offset(c, &k->steps, quantity_times(quantity_plus(first, i), size));
        for (uint32_t row = 0; row < k->outputs; row++)
            read_weights(c, k, quantity_add(c, k->starts[row], offset), lv_min(count - i, step) * size,
                         &chunks[i / step][row]);
    }
    for (uint32_t i = 0; i < count; i += step)
        k->p->arithmetic->add_rows(c, k, quantity_plus(first, i), lv_min(count - i, step), chunks[i / step]);
}

static void add_batch_by_columns(lowering *c, kernel *k, quantity first, uint32_t count)
{
    weights columns[BATCH_LOADS] = {0};
    uint32_t size = k->outputs * k->format->size;
    for (uint32_t done = 0; done < size; done += CHUNK_BYTES) {
        quantity start =
            quantity_add(c, k->starts[0], matrix_byte_offset(c, &k->steps, quantity_fixed(done)));
        for (uint32_t i = 0; i < count; i++) {
            quantity at = quantity_add(c, start, matrix_line_offset(c, &k->steps, quantity_plus(first, i)));
            read_weights(c, k, at, lv_min(size - done, CHUNK_BYTES), &columns[i]);
        }
    }
    k->p->arithmetic->add_columns(c, k, first, count, columns);
}

static void add_inputs(lowering *c, kernel *k, quantity first, uint32_t count)
{
    uint32_t size = k->format->size;
    uint32_t column_loads = (k->outputs * size + CHUNK_BYTES - 1) / CHUNK_BYTES;
    uint32_t batch = k->by_columns ? BATCH_LOADS / column_loads / BAND_LINES * BAND_LINES
                                   : BATCH_LOADS / ROW_GROUP * CHUNK_BYTES / size;
    for (uint32_t i = 0; i < count; i += batch) {
        if (k->by_columns)
            add_batch_by_columns(c, k, quantity_plus(first, i), lv_min(count - i, batch));
        else
            add_batch_by_rows(c, k, quantity_plus(first, i), lv_min(count - i, batch));
    }
}

static void keep_sums(lowering *c, const kernel *k, const elements *kept)
{
    for (uint32_t i = 0; i < kept->length.constant; i++)
        elements_set(c, kept, quantity_fixed(i), k->sums[i] ? k->sums[i] : ir_const_null(c->m, kept->type));
}

static void recall_sums(lowering *c, kernel *k, const elements *kept)
{
    for (uint32_t i = 0; i < kept->length.constant; i++)
        k->sums[i] = elements_get(c, kept, quantity_fixed(i));
}

/* Sums cross the turns in a variable, whose fixed indices let the driver keep it in registers. */
static void add_inputs_in_loop(lowering *c, kernel *groups, uint32_t count)
{
    const product *p = groups->p;
    elements kept[MAX_GROUPS];
    for (uint32_t g = 0; g < count; g++) {
        uint32_t sums = 0;
        ir_id type = p->arithmetic->sum_type(c, &groups[g], &sums);
        kept[g] = elements_make(c, type, quantity_fixed(sums), true);
        keep_sums(c, &groups[g], &kept[g]);
    }
    uint32_t inputs = groups->by_columns ? BAND_LINES : CHUNK_BYTES / groups->format->size;
    for (span s = span_over(p->columns, inputs, p->column_style); span_next(c, &s);) {
        for (uint32_t g = 0; g < count; g++) {
            recall_sums(c, &groups[g], &kept[g]);
            add_inputs(c, &groups[g], s.at, s.count);
            keep_sums(c, &groups[g], &kept[g]);
        }
    }
    for (uint32_t g = 0; g < count; g++)
        recall_sums(c, &groups[g], &kept[g]);
}

static void begin_group(lowering *c, kernel *k, quantity first, uint32_t count)
{
    k->first = first;
    k->outputs = count;
    for (uint32_t i = 0; i < (k->by_columns ? 1 : count); i++) {
        quantity offset = k->by_columns
                              ? matrix_byte_offset(c, &k->steps, quantity_times(first, k->format->size))
                              : matrix_line_offset(c, &k->steps, quantity_plus(first, i));
        k->starts[i] = quantity_add(c, k->p->w.memory.start, offset);
    }
    k->p->arithmetic->begin(c, k);
}

static void make_block(lowering *c, const kernel *blank, span *rows)
{
    const product *p = blank->p;
    uint32_t group = blank->by_columns ? MAX_BLOCK_OUTPUTS : ROW_GROUP;
    kernel groups[MAX_GROUPS] = {*blank, *blank, *blank, *blank};
    uint32_t count = 0;
    for (uint32_t i = 0; i < rows->count; i += group)
        begin_group(c, &groups[count++], quantity_plus(rows->at, i), lv_min(rows->count - i, group));
    if (p->column_style != SPAN_STRAIGHT)
        add_inputs_in_loop(c, groups, count);

    ir_id words[MAX_BLOCK_OUTPUTS];
    uint32_t group_words = group * ir_width(c->m, p->y.result.type) / 32;
    for (uint32_t g = 0; g < count; g++) {
        if (p->column_style == SPAN_STRAIGHT)
            add_inputs(c, &groups[g], quantity_fixed(0), p->columns.constant);
        p->arithmetic->finish(c, &groups[g], &words[(size_t)g * group_words]);
    }
    outputs_add_block(c, &p->y, rows, words);
}

void product_emit(lowering *c, const product *p, const number_format *format, bool by_columns)
{
    kernel blank = {.p = p, .format = format, .by_columns = by_columns};
    blank.steps = matrix_steps_for(c, &p->w, quantity_times(by_columns ? p->rows : p->columns, format->size));
    if (p->arithmetic->prepare)
        p->arithmetic->prepare(c, &blank);
    for (span s = span_over(p->rows, block_for(&blank), p->row_style); span_next(c, &s);)
        make_block(c, &blank, &s);
}

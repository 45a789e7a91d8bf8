/* Each turn of the outer loop makes a block of outputs, in groups: see kernel.h.
 *
 * Up to a limit the walk over the inputs is straight code, so that they stay in registers. Past it they are
 * an indexed local, and a turn makes more outputs from each read of it. Loads of weights come in batches
 * ahead of their arithmetic, so that their latencies overlap and a GPU's compiler can join them.
 *
 * By columns, it can take a wide block of outputs to fill a load. Straight code for that would be slow to
 * compile, so an inner loop walks the inputs, which still stay in registers. */
#include "lower/coopvec/fp8_pairs.h"
#include "lower/coopvec/kernel.h"

enum {
    BATCH_LOADS = 16,
    MAX_GROUPS = LARGE_BLOCK / ROW_GROUP,
};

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
        cv_widen_fp8(c, k->format, (word_span){&w->words[word], w->count - word}, !k->by_columns, pairs);
    return pairs;
}

/* A line of specialized length ends in single weights, and a small block takes a part of a column's chunk. */
static bool reads_start_at_chunks(const kernel *k)
{
    if (!k->by_columns)
        return !k->p->columns.id;
    return !k->p->rows.id && product_block(k->p, k->format, true) * k->format->size % CHUNK_BYTES == 0;
}

/* Whether a line's last chunk may be read whole. A tile pads it, and otherwise a later line must lie past it.
 */
static bool can_read_whole_chunks(const kernel *k, bool has_later_line)
{
    const matrix *w = &k->p->w;
    bool has_room = has_later_line && !w->stride.id && w->stride.constant >= CHUNK_BYTES;
    return !w->layout.id && reads_start_at_chunks(k) && (layout_is_optimal(w->layout.constant) || has_room);
}

/* Appends up to a chunk. A part of one may take two loads, and through a physical pointer each size of load
 * has an address of its own to work out. */
static void read_weights(lowering *c, const kernel *k, quantity at, uint32_t size, bool has_later_line,
                         weights *w)
{
    view_read(c, &k->p->w.memory, at, can_read_whole_chunks(k, has_later_line) ? CHUNK_BYTES : size,
              &w->words[w->count]);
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
                         row + 1 < k->outputs, &chunks[i / step][row]);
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
            read_weights(c, k, at, lv_min(size - done, CHUNK_BYTES), i + 1 < count, &columns[i]);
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

/* The inputs of the span's current turn. They move a register at a time. */
static elements turn_inputs(lowering *c, const kernel *k, const span *s)
{
    const product *p = k->p;
    bool are_halves = ir_width(c->m, p->x.type) == 16;
    uint32_t per_word = p->packed_input ? 4 : 1 + are_halves;
    span registers = *s;
    registers.at = quantity_divide(c, s->at, per_word);
    registers.count = (s->count + per_word - 1) / per_word;
    elements words = elements_make(c, k->held.type, quantity_fixed(registers.count), false);
    elements_get_block(c, &k->held, &registers, words.values);
    return are_halves
               ? (elements){.type = p->x.type, .length = quantity_fixed(s->count), .words = words.values}
               : words;
}

/* A turn is a multiply of its own, by the columns from its first on. */
static void add_turn(lowering *c, kernel *k, const span *s)
{
    product part = *k->p;
    part.x = turn_inputs(c, k, s);
    kernel turn = *k;
    turn.p = &part;
    turn.starts[0] = quantity_add(c, k->starts[0], matrix_line_offset(c, &k->steps, s->at));
    add_inputs(c, &turn, quantity_fixed(0), s->count);
    memcpy(k->sums, turn.sums, sizeof k->sums);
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
    quantity columns = p->columns;
    columns.constant -= p->early_inputs;
    add_inputs(c, groups, columns, p->early_inputs);
    elements kept[MAX_GROUPS];
    for (uint32_t g = 0; g < count; g++) {
        uint32_t sums = 0;
        ir_id type = p->arithmetic->sum_type(c, &groups[g], &sums);
        kept[g] = elements_make(c, type, quantity_fixed(sums), true);
        keep_sums(c, &groups[g], &kept[g]);
    }
    uint32_t inputs = product_turn(p, groups->format, groups->by_columns);
    for (span s = span_over(columns, inputs, p->column_style); span_next(c, &s);) {
        for (uint32_t g = 0; g < count; g++) {
            recall_sums(c, &groups[g], &kept[g]);
            if (p->column_style == SPAN_ROLLED)
                add_turn(c, &groups[g], &s);
            else
                add_inputs(c, &groups[g], s.at, s.count);
            keep_sums(c, &groups[g], &kept[g]);
        }
    }
    for (uint32_t g = 0; g < count; g++)
        recall_sums(c, &groups[g], &kept[g]);
}

/* A GPU's compiler would join the end of a row to the start of the next, and hold it in registers through the
 * whole row, until those spill. It cannot tell that two rows are neighbours if an Or gives their numbers. */
static quantity row_number(lowering *c, const kernel *k, uint32_t row)
{
    uint32_t bytes = k->p->columns.constant * k->format->size;
    bool may_be_joined =
        k->steps.is_linear && !k->steps.line_step.id && bytes > LOAD_BYTES && bytes % LOAD_BYTES;
    if (!may_be_joined || !row || !k->first.id)
        return quantity_plus(k->first, row);
    return (quantity){lv_with(c, SpvOpBitwiseOr, quantity_emit(c, k->first), row), 1, 0};
}

static void begin_group(lowering *c, kernel *k, quantity first, uint32_t count)
{
    k->first = first;
    k->outputs = count;
    for (uint32_t i = 0; i < (k->by_columns ? 1 : count); i++) {
        quantity offset = k->by_columns
                              ? matrix_byte_offset(c, &k->steps, quantity_times(first, k->format->size))
                              : matrix_line_offset(c, &k->steps, row_number(c, k, i));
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

static elements in_whole_registers(lowering *c, const elements *x)
{
    if (ir_width(c->m, x->type) == 32)
        return *x;
    elements words = elements_make(c, c->u32, quantity_fixed((x->length.constant + 1) / 2), false);
    lv_pack(c, x->values, x->length.constant, words.values);
    return words;
}

void product_emit(lowering *c, const product *p, const number_format *format, bool by_columns)
{
    kernel blank = {.p = p, .format = format, .by_columns = by_columns};
    blank.steps = matrix_steps_for(c, &p->w, quantity_times(by_columns ? p->rows : p->columns, format->size));
    if (p->column_style == SPAN_ROLLED)
        blank.held = in_whole_registers(c, &p->x);
    if (p->arithmetic->prepare)
        p->arithmetic->prepare(c, &blank);
    for (span s = span_over(p->rows, product_block(p, format, by_columns), p->row_style); span_next(c, &s);)
        make_block(c, &blank, &s);
}

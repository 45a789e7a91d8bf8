/* Chooses the shape of a multiply's loops. Longer straight code and larger blocks of outputs need fewer loads
 * and less memory, but more registers, and a driver takes longer to compile them. */
#include "lower/coopvec/kernel.h"

enum {
    MAX_STRAIGHT_PRODUCTS = 64, /* In a whole multiply. */
    FEW_INPUTS = 48,            /* Up to here, starting a loop over the inputs is a cost that shows. */
};

/* Integers that are unpacked one by one cost more than their loads, and more sums only take registers. */
static bool unpacks_integers(const product *p, const number_format *format)
{
    return p->arithmetic == &wide_arithmetic && !format->is_float;
}

static bool has_few_dot_products(const product *p)
{
    return p->packed_input && p->columns.constant <= FEW_INPUTS;
}

/* A tile fills a load, and the usual block covers it unless its numbers are bytes. Those take two tiles at
 * once, which share the cost of fetching a turn's inputs. */
static uint32_t wide_block_for(const product *p, const number_format *format)
{
    const matrix *w = &p->w;
    bool is_fixed = !p->rows.id && !p->columns.id && !w->layout.id && w->by_columns.count == 1;
    if (!is_fixed || !w->by_columns.values[0] || unpacks_integers(p, format))
        return 0;
    if (p->columns.constant < 4 * BAND_LINES || p->rows.constant <= 2 * ROW_GROUP)
        return 0;
    /* Straight code is quicker if it fills its loads. A wider block would be slow to compile. */
    bool is_tiled = layout_is_optimal(w->layout.constant);
    bool fills_loads = is_tiled ? p->rows.constant % LARGE_BLOCK == 0 : p->rows.constant == LARGE_BLOCK;
    if (has_few_dot_products(p))
        return fills_loads ? 0 : 2 * CHUNK_BYTES;
    if (!is_tiled)
        return LOAD_BYTES / format->size;
    return format->size == 1 ? 2 * CHUNK_BYTES : 0;
}

/* An input that is converted takes a whole register for each value. By columns each has a load of its own, so
 * that long straight code would be slow to compile. */
static span_style input_style(const lowering *c, const product *p, ir_id unconverted)
{
    bool stays_packed = unconverted && (p->wide_block || !p->w.by_columns.values[0]);
    return span_style_for(c->m, stays_packed ? unconverted : c->u32, p->columns);
}

void product_plan(const lowering *c, product *p, ir_id unconverted)
{
    /* With a copy of the code for each format, keep each small. */
    p->wide_block = p->only_format ? wide_block_for(p, p->only_format) : 0;
    /* A dot product adds to the bias at no cost, but a loop would first move that to the sum's register. */
    p->early_inputs = p->wide_block && has_few_dot_products(p) ? (p->columns.constant - 1) % 4 + 1 : 0;
    p->input_style = input_style(c, p, unconverted);
    if (p->only_format && p->input_style == SPAN_STRAIGHT)
        p->column_style = p->wide_block ? SPAN_ROLLED : SPAN_STRAIGHT;
    else
        p->column_style = SPAN_LOOP;
    bool is_small = p->column_style == SPAN_STRAIGHT && !p->rows.id &&
                    p->rows.constant * p->columns.constant <= MAX_STRAIGHT_PRODUCTS;
    p->row_style = is_small ? SPAN_STRAIGHT : SPAN_ROLLED;
}

uint32_t product_block(const product *p, const number_format *format, bool by_columns)
{
    if (p->wide_block)
        return p->wide_block;
    if (p->rows.id || !p->only_format)
        return ROW_GROUP;
    if (p->columns.constant > MAX_STRAIGHT_LENGTH)
        return p->column_style == SPAN_STRAIGHT ? ROW_GROUP / 2 : LARGE_BLOCK;
    if (!by_columns || unpacks_integers(p, format))
        return ROW_GROUP;
    bool is_cheap = p->packed_input || (p->arithmetic == &halves_arithmetic && format->size == 2);
    return is_cheap && p->rows.constant % LARGE_BLOCK == 0 ? LARGE_BLOCK : 2 * ROW_GROUP;
}

/* A rolled loop has branches that fetch its inputs, and a longer turn shares their cost. */
uint32_t product_turn(const product *p, const number_format *format, bool by_columns)
{
    if (!by_columns)
        return CHUNK_BYTES / format->size;
    /* Beside the early inputs, a long turn is slow to compile if a last turn or block repeats its code. */
    if (p->early_inputs &&
        ((p->columns.constant - p->early_inputs) % (2 * BAND_LINES) || p->rows.constant > p->wide_block))
        return BAND_LINES;
    bool is_long = p->column_style == SPAN_ROLLED && (format->size == 1 || p->columns.constant > FEW_INPUTS);
    return is_long ? 2 * BAND_LINES : BAND_LINES;
}

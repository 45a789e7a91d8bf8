/* Iterators that emit control flow only where a value is not fixed. The C loop runs once for each copy of the
 * body that the shader needs, and must run to its end. */
#pragma once

#include "analysis/type_facts.h"
#include "long_vector/quantity.h"

typedef enum {
    SPAN_STRAIGHT, /* A copy of the body for each block, unless the length is specialized. */
    SPAN_LOOP,     /* A loop, which a driver may unroll once it knows a specialized length. */
    SPAN_ROLLED,   /* A loop that must stay one, because its body is large. */
} span_style;

/* Covers the indices below `length` in blocks:
 *
 *     for (span s = span_over(length, 4, style); span_next(c, &s);)
 *         ...emit code for the `s.count` indices from `s.at`...
 *
 * What whole blocks leave over is one short block, or for a specialized length a loop over single indices. */
typedef struct {
    quantity at;
    uint32_t count;

    quantity length;
    uint32_t block, done, loops_begun;
    span_style style;
    bool in_loop, in_guard;
    ir_id counter, end;
    ir_loop loop;
    ir_choice guard;
} span;

span span_over(quantity length, uint32_t block, span_style style);
bool span_next(lowering *c, span *s);
/* Ends the current loop ahead of span_next, for code that belongs after it. */
void span_leave_loop(lowering *c, span *s);

/* For work on `length` values of a scalar type. */
static inline span_style span_style_for(ir_module *m, ir_id scalar, quantity length)
{
    if (!length.id && type_has(m, scalar, TYPE_IS_STORAGE)) /* No local may hold those. */
        return SPAN_STRAIGHT;
    uint32_t most = lv_is_ieee_float(m, scalar, 16) ? MAX_STRAIGHT_HALVES : MAX_STRAIGHT_LENGTH;
    return length.id || length.constant > most ? SPAN_LOOP : SPAN_STRAIGHT;
}

/* For work on each member of a vector or an array. */
static inline span_style span_style_of(ir_module *m, ir_id type)
{
    return span_style_for(m, ir_member_type(m, type, 0), quantity_length(m, type));
}

typedef struct {
    ir_choice choice;
    uint32_t end;
} turn_fork;

/* Inside a span's loop of fixed length, emits code of its own for each turn:
 *
 *     for (turn_tree t = turns_of(&s); turns_next(c, &t);)
 *         ...emit code for turn number `t.turn`...
 *
 * That is how a loop reaches values in registers. An index would send them through memory, and selects would
 * touch them all in each turn. This is a tree of branches on the counter, which all lanes take together. */
typedef struct {
    uint32_t turn;

    ir_id counter;
    uint32_t end, depth;
    bool has_begun;
    turn_fork forks[16];
} turn_tree;

turn_tree turns_of(const span *s);
bool turns_next(lowering *c, turn_tree *t);

enum { MAX_CASES = 16 };

/* Visits each value that an integer may have. One case needs no selector, and emits no switch. */
typedef struct {
    uint32_t value;

    ir_id selector;
    uint32_t values[MAX_CASES];
    uint32_t count, done;
    ir_choice choice;
} cases;

bool cases_next(lowering *c, cases *each);

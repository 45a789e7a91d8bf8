/* Iterators that emit control flow only where a value is not fixed. The C loop runs once for each copy of the
 * body that the shader needs, and must run to its end. */
#pragma once

#include "lower/coopvec/quantity.h"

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

/* For work on each element of a vector. */
static inline span_style span_style_for(quantity length)
{
    return length.id || length.constant > MAX_STRAIGHT_LENGTH ? SPAN_LOOP : SPAN_STRAIGHT;
}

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

/* Lengths, indices and byte offsets, as `id * scale + constant`.
 *
 * One form serves fixed, specialized and run-time values, so the code that uses it is written once: what is
 * constant folds as it is built, and the alignment of an address can be read off. */
#pragma once

#include "long_vector/lowering.h"

typedef struct {
    ir_id id; /* A 32-bit integer, or 0 with a scale of 0. */
    uint32_t scale, constant;
} quantity;

enum { WIDEST_ACCESS = 16 };

/* These four emit nothing. */

static inline quantity quantity_fixed(uint32_t value)
{
    return (quantity){0, 0, value};
}

static inline quantity quantity_plus(quantity q, uint32_t addend)
{
    return (quantity){q.id, q.scale, q.constant + addend};
}

static inline quantity quantity_times(quantity q, uint32_t factor)
{
    return (quantity){factor ? q.id : 0, q.scale * factor, q.constant * factor};
}

/* The largest power of two, up to WIDEST_ACCESS, that is known to divide it. */
static inline uint32_t quantity_alignment(quantity q)
{
    uint32_t bits = q.scale | q.constant | WIDEST_ACCESS;
    return bits & -bits;
}

/* Of a power of two. */
static inline uint32_t lv_log2(uint32_t value)
{
    uint32_t exponent = 0;
    while (value >>= 1)
        exponent++;
    return exponent;
}

ir_id quantity_emit(lowering *c, quantity q);
quantity quantity_add(lowering *c, quantity a, quantity b);
quantity quantity_multiply(lowering *c, quantity a, quantity b);
quantity quantity_divide(lowering *c, quantity q, uint32_t divisor);
quantity quantity_remainder(lowering *c, quantity q, uint32_t divisor);
quantity quantity_select(lowering *c, ir_id condition, quantity a, quantity b);

/* Whether an integer or boolean is fixed, and its low 32 bits. Sees through the casts and the arithmetic on
 * plain constants that front ends leave. */
bool lv_fixed_value(const ir_module *m, ir_id id, uint32_t *value);
/* Of a 32-bit integer. */
quantity quantity_of(const ir_module *m, ir_id id);
/* Of a type that is an array or any kind of vector. */
quantity quantity_length(const ir_module *m, ir_id type);

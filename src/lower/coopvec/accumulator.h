/* Atomic addition to f16 or f32 numbers in a buffer. */
#pragma once

#include "long_vector/elements.h"
#include "lower/coopvec/matrix.h"

typedef struct {
    const view *memory;
    const number_format *format;
    ir_id scope, relaxed;
    ir_id atomic_type; /* Not 0 where there is a float atomic. */
    uint32_t unit;     /* How many numbers one atomic adds. */
    bool reduces;      /* The subgroup sums its terms first. */
    u32_vec keys;      /* With that: the words that say where a lane adds, and may differ between lanes. */
} accumulator;

bool accumulator_reduces(const lowering *c);
/* `stride` is that of a matrix, or zero. */
accumulator accumulator_for(lowering *c, const view *memory, const number_format *format, quantity stride);
/* Adds `source`, times `factor` if there is one, to consecutive numbers of the line at `start`. */
void accumulator_add_line(lowering *c, const accumulator *a, const matrix_steps *steps, quantity start,
                          const elements *source, ir_id factor);

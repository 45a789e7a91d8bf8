/* The elements of a vector while code for it is emitted: plain values where every index is fixed, and a
 * variable where a loop or a branch needs one. */
#pragma once

#include "long_vector/control.h"

/* They are held in exactly one of the last five fields. */
typedef struct {
    ir_id type; /* Of one element. */
    quantity length;
    ir_id pointer;
    ir_id composite;
    ir_id splat;
    ir_id *values;
    const ir_id *words; /* Of two f16 each. */
} elements;

/* To write and then read. */
elements elements_make(lowering *c, ir_id type, quantity length, bool in_memory);
/* To read an operand of the instruction being lowered. Call it before emitting any control flow. */
elements elements_of(lowering *c, ir_id vector, bool in_memory);
/* The same elements. If they are f16 outside memory, they are packed in a way that a driver does not undo,
 * and it will then keep one packed copy for all the instructions that ask for it. */
elements elements_packed(lowering *c, elements e);
/* To write that instruction's result, which elements_finish then puts in its place. Where they are in memory,
 * a write may overwrite the same element of an operand. */
elements elements_of_result(lowering *c, bool in_memory);
void elements_finish(lowering *c, const elements *result);
/* To write a vector of that type, and then to make a value of it. */
elements elements_of_type(lowering *c, ir_id type, bool in_memory);
ir_id elements_whole(lowering *c, const elements *e, ir_id type);

ir_id elements_get(lowering *c, const elements *e, quantity index);
/* Those of the current block of a span, also where it is a loop and they are not in memory. */
void elements_get_block(lowering *c, const elements *e, const span *s, ir_id *values);
void elements_set(lowering *c, const elements *e, quantity index, ir_id value);

void elements_copy(lowering *c, const elements *to, const elements *from, span_style style);

/* The value that every component is known to have, or 0. */
ir_id lv_splat_value(lowering *c, ir_id vector);
/* A pointer to memory that holds the operand at the instruction being lowered, or 0. */
ir_id lv_memory_holding(const lowering *c, ir_id vector);
/* Replaces the instruction being lowered, keeping its name and the decorations that any value may have. */
void lv_replace(lowering *c, ir_id value);

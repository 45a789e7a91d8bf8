/* Loads and stores of any type in an array of words. Private to raw_memory. */
#pragma once

#include "transform/pass.h"

typedef struct {
    ir_module *m;
    ir_id variable, word; /* The array's variable, and the type of a word. */
    bool is_block;        /* The array is the member of a struct. */
    bool has_layout;      /* The old types state their offsets and strides. */
    uint32_t cell;        /* The bytes of an element: 4, or 16 in a uniform buffer. */
    bool is_atomic;       /* WGSL lets no plain access touch an array of atomics. */

    /* Of the access that is being rewritten. */
    ir_builder b;
    const ir_inst *inst;
    ir_access access;
    struct {
        ir_id dynamic, value;
        uint32_t index;
    } last_cell;
} raw_memory;

/* An object at byte `dynamic * unit + offset`. */
typedef struct {
    ir_id type;
    ir_id dynamic; /* May be 0. */
    uint32_t unit, offset;
    uint32_t matrix_stride; /* These two are of the last struct member on the way. */
    bool is_row_major;
    uint32_t component_stride; /* Of a vector; 0 where its components are adjacent. */
} raw_place;

/* The distance between the elements, columns or components of the place's type. */
uint32_t raw_stride(const raw_memory *r, raw_place place);
raw_place raw_member(const raw_memory *r, raw_place place, uint32_t index);
/* One step of an access chain. */
raw_place raw_step(raw_memory *r, raw_place place, ir_id index);

/* A pointer to the word that holds the place. Not for a uniform buffer. */
ir_id raw_word_pointer(raw_memory *r, raw_place place);
ir_id raw_load(raw_memory *r, raw_place place);
void raw_store(raw_memory *r, raw_place place, ir_id value);

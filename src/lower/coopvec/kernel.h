/* What makes one group of a multiply's outputs. product.c walks the matrix, and an `arithmetic` does the
 * sums.
 *
 * By rows, a load holds 16 bytes of weights for one output, and adds a dot product to that output's sum.
 * By columns, a load holds the group's weights for one input, and adds their multiples to all the sums. */
#pragma once

#include "lower/coopvec/product.h"

enum {
    ROW_GROUP = 4,               /* Outputs in a group, by rows. By columns a group is the whole block. */
    LARGE_BLOCK = 4 * ROW_GROUP, /* Only a wide block is larger. */
    LOAD_BYTES = 64,             /* A GPU's compiler joins neighbouring loads of weights up to this size. */
};

/* E4M3 weights are decoded to 1/256 of their value, and 256 times an input could overflow f16. So with sums
 * in f16 the inputs are doubled this often, and the finished sums once. */
enum { E4M3_INPUT_DOUBLINGS = 7 };

typedef struct {
    ir_id words[LOAD_BYTES / 4];
    uint32_t count;
    ir_id pairs[LOAD_BYTES / 2]; /* What kernel_fp8_pairs has made of them so far. */
} weights;

typedef struct {
    const product *p;
    const number_format *format;
    bool by_columns;
    matrix_steps steps;
    const ir_id *pairs; /* The inputs, as halves_arithmetic packs them ahead of the loop. May be NULL. */
    elements held;      /* The inputs, as a rolled loop over them finds them: f16 ones are two to a word. */

    uint32_t outputs;
    quantity first;             /* The index of the first output. */
    quantity starts[ROW_GROUP]; /* Of each row, or of the group within a column. */
    ir_id sums[MAX_BLOCK_OUTPUTS], bias[MAX_BLOCK_OUTPUTS];
} kernel;

typedef struct arithmetic {
    /* The type of a sum, and how many the group has. */
    ir_id (*sum_type)(lowering *c, const kernel *k, uint32_t *count);
    /* Ahead of the outer loop, where it is not NULL; and of each group, to read the bias early. */
    void (*prepare)(lowering *c, kernel *k);
    void (*begin)(lowering *c, kernel *k);
    /* Both add up to 16 inputs from `first` on: given the chunk of each row, or the weights of each input. */
    void (*add_rows)(lowering *c, kernel *k, quantity first, uint32_t count, weights *rows);
    void (*add_columns)(lowering *c, kernel *k, quantity first, uint32_t count, weights *columns);
    /* Gives the words of the result that the group makes. They include the bias. */
    void (*finish)(lowering *c, const kernel *k, ir_id *words);
} arithmetic;

extern const arithmetic wide_arithmetic;   /* wide_sums.c: f32 or u32. */
extern const arithmetic halves_arithmetic; /* half_sums.c: pairs of f16. */
extern const arithmetic bytes_arithmetic;  /* byte_sums.c: dot products of four 8-bit integers. */

/* Arithmetic on sums, with the multiply's NoContraction. */
ir_id kernel_operation(lowering *c, SpvOp float_op, SpvOp integer_op, ir_id a, ir_id b);
void kernel_add(lowering *c, kernel *k, uint32_t sum, ir_id term);
/* The two pairs of f16 that cv_widen_fp8 makes of a word. They are made at their first use, so that few are
 * live at once. */
const ir_id *kernel_fp8_pairs(lowering *c, const kernel *k, weights *w, uint32_t word);

/* Properties of opcodes. opcodes.txt lists those that have each; one that it does not name has none. */
#pragma once

#include "ir/spirv.h"

#include <stdbool.h>
#include <stdint.h>

typedef enum {
    /* Ends a block. */
    IR_OP_TERMINATOR = 1 << 0,
    /* Names or decorates its first operand. */
    IR_OP_ANNOTATION = 1 << 1,
    /* A constant whose value is known now. */
    IR_OP_PLAIN_CONSTANT = 1 << 2,
    /* A constant that specialization may change. */
    IR_OP_SPEC_CONSTANT = 1 << 3,
    /* Compares two numbers. */
    IR_OP_COMPARISON = 1 << 4,
    /* Arithmetic, logic or a comparison with two operands. */
    IR_OP_BINARY = 1 << 5,
    /* Its two operands may be swapped. */
    IR_OP_COMMUTATIVE = 1 << 6,
    /* Builds a composite or takes one apart, by literal indices. */
    IR_OP_COMPOSITE = 1 << 7,
    /* The result follows from the operands. */
    IR_OP_PURE = 1 << 8,
    /* Cheap, and with no undefined behaviour for any operand, so it may run where the input would not. */
    IR_OP_SPECULATABLE = 1 << 9,
    /* Touches no memory, and its result may be used in any block, even where that is a logical pointer. */
    IR_OP_INERT = 1 << 10,
    /* The result also depends on the block that it is in: derivatives, samples, and what handles images. */
    IR_OP_BLOCK_BOUND = 1 << 11,
    /* Control flow within a function, and what is tied to the top of a block. */
    IR_OP_CONTROL = 1 << 12,
    /* A reduction or scan over a subgroup. */
    IR_OP_SUBGROUP_ARITHMETIC = 1 << 13,
    /* Any core operation on a subgroup. */
    IR_OP_SUBGROUP = 1 << 14,
    /* Reads one channel of four texels. */
    IR_OP_GATHER = 1 << 15,
    /* Reads or writes one texel, by integer coordinates. */
    IR_OP_TEXEL_ACCESS = 1 << 16,
    /* Its last listed operand is a set of image operands, which may hold an offset. */
    IR_OP_TAKES_OFFSET = 1 << 17,
    /* Its second operand chooses a ray query's candidate or committed intersection. */
    IR_OP_READS_INTERSECTION = 1 << 18,
    /* Interpolates the input that its first argument points to. */
    IR_OP_INTERPOLATION = 1 << 19,
    /* Trigonometry, powers and logarithms. */
    IR_OP_TRANSCENDENTAL = 1 << 20,
    /* Works on each component of its arguments by itself. */
    IR_OP_COMPONENTWISE = 1 << 21,
    /* Hands its operands on, to a result, a callee, a caller or a new variable, without looking into them. */
    IR_OP_FORWARDS = 1 << 22,
    /* On 32-bit floats, it may be done in 16 bits. */
    IR_OP_RELAXABLE = 1 << 23,
    /* Samples or gathers. */
    IR_OP_TAKES_SAMPLER = 1 << 24,
    /* Samples or gathers with a depth reference. */
    IR_OP_COMPARES_DEPTH = 1 << 25,
} ir_op_property;

extern const uint32_t ir_core_properties[], ir_core_property_count;
extern const uint32_t ir_glsl_properties[], ir_glsl_property_count;

static inline uint32_t ir_op_properties(uint32_t op)
{
    return op < ir_core_property_count ? ir_core_properties[op] : 0;
}

/* Whether it has any of the properties. */
static inline bool ir_op_has(uint32_t op, uint32_t properties)
{
    return ir_op_properties(op) & properties;
}

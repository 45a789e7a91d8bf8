/* The value of one component of an instruction, from the bits of its operands. */
#pragma once

#include "ir/spirv.h"

#include <stdbool.h>
#include <stdint.h>

/* An opcode, or GLSL(Name) for an instruction of GLSL.std.450. */
#define GLSL(name) (GLSL_BASE + GLSLstd450##name)
enum { GLSL_BASE = 1 << 16 };

typedef struct {
    uint32_t op;
    uint32_t width, result_width; /* The first is that of the first operand. */
    uint64_t a, b, c;
    bool only_exact; /* A result that must be rounded is refused. */
} evaluation;

/* By the kind of the first operand: integer or Boolean, and float. They return false where the result is
 * undefined or could differ between devices. Bits of the result beyond its width mean nothing. */
bool evaluate_integer(const evaluation *e, uint64_t *result);
bool evaluate_float(const evaluation *e, uint64_t *result);
/* Either of those, or an OpBitcast between components of one width. */
bool evaluate(const evaluation *e, bool is_float, uint64_t *result);

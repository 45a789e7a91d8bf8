/* Reading and making constants. A specialization constant is not one: its value is not known yet. */
#pragma once

#include "opt/context.h"

enum { MOST_COMPONENTS = 16 };

/* A scalar or a vector that can be computed with. For any other type, all is 0. */
typedef struct {
    SpvOp kind; /* OpTypeBool, OpTypeInt or OpTypeFloat. */
    ir_id scalar;
    uint32_t width, count;
} number_type;

typedef struct {
    number_type type;
    uint64_t bits[MOST_COMPONENTS]; /* With no sign extension. */
} number;

number_type opt_number_type(pass_context *c, ir_id type);

static inline bool opt_is_constant(const ir_module *m, ir_id id)
{
    return ir_op_has(ir_op_of(m, id), IR_OP_PLAIN_CONSTANT);
}

bool opt_read_number(pass_context *c, ir_id id, number *out);
/* Whether it is a constant whose components are all the same. */
bool opt_read_splat(pass_context *c, ir_id id, uint64_t *bits);

/* `type` must have a number_type. These cut the bits to its width. */
ir_id opt_make_number(pass_context *c, ir_id type, const uint64_t *bits);
ir_id opt_make_splat(pass_context *c, ir_id type, uint64_t bits);

/* A member of a composite that is constant, built of specialization constants, or undefined; else 0. */
ir_id opt_constant_member(pass_context *c, ir_id composite, uint32_t index);

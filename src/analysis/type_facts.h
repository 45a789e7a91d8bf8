/* What values of a type may take part in. The answers are cached in the module until the next pass. */
#pragma once

#include "ir/ir.h"

/* Each holds of a type if it does of a member or an element. */
typedef enum {
    TYPE_IS_OPAQUE = 1 << 0, /* A handle, a logical pointer, or of an unknown kind: it may not be in a phi. */
    TYPE_IS_STORAGE = 1 << 1,  /* 8 or 16 bits without the capability to compute with them. */
    TYPE_IS_COHERENT = 1 << 2, /* A member is Coherent or Volatile. */
    TYPE_IS_VOLATILE = 1 << 3,
    TYPE_IS_BUFFER = 1 << 4, /* A BufferBlock. */
    TYPE_IS_PACKED = 1 << 5,
    TYPE_IS_ARRAY = 1 << 6,
    TYPE_HAS_LAYOUT = 1 << 7, /* Offset, ArrayStride, Block and the like. */
} type_fact;

/* Whether the type has any of the `facts`. */
bool type_has(ir_module *m, ir_id type, unsigned facts);

static inline bool is_aggregate(const ir_module *m, ir_id type)
{
    return ir_op_of(m, type) == SpvOpTypeStruct || ir_op_of(m, type) == SpvOpTypeArray;
}

/* How many scalars it holds, up to UINT32_MAX, which also stands for a length that is not known. */
uint32_t count_scalars(ir_module *m, ir_id type);
/* Whether the annotation is one of those that TYPE_HAS_LAYOUT stands for. */
bool is_layout_decoration(const ir_inst *annotation);

/* Whether values of the type may be constant or undefined, be built from parts, and meet in a phi. */
static inline bool is_plain_type(ir_module *m, ir_id type)
{
    return !type_has(m, type, TYPE_IS_OPAQUE | TYPE_IS_STORAGE);
}

/* Where a pointer goes, as far as its own function shows. */
#pragma once

#include "ir/ir.h"

typedef struct {
    ir_inst *user;
    ir_id pointer;
    uint32_t operand; /* The index of `pointer` in the user's `ops`. */
} pointer_use;

typedef struct {
    ir_inst_vec pointers;  /* The pointer, then its copies and access chains, each after its base. */
    VEC(pointer_use) uses; /* All their other uses, but for those in debug information. */
} pointer_uses;

/* Follows OpCopyObject, OpAccessChain and OpInBoundsAccessChain, and with `arithmetic` also OpBitcast to a
 * pointer and the access chains that take an element. */
pointer_uses pointer_uses_of(const ir_module *m, arena *a, ir_inst *pointer, bool arithmetic);

/* The pointer is what an OpLoad reads, or what an OpStore writes to. */
static inline bool is_load_or_store(const pointer_use *use)
{
    return (use->user->op == SpvOpLoad || use->user->op == SpvOpStore) && use->operand == 0;
}

typedef struct {
    bool reads, writes;
    bool escapes; /* To a copy, or to something other than a simple access, which may do either. */
} pointer_usage;

/* Interface lists and lifetime markers count as neither. */
pointer_usage pointer_usage_of(ir_module *m, const pointer_uses *derived);

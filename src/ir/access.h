/* Loads and stores: their memory operands, and the instructions that stand for them. */
#pragma once

#include "ir/builder.h"

/* One set of memory operands. A field is 0 where `mask` lacks its bit. */
typedef struct {
    uint32_t mask, alignment;
    ir_id available, visible; /* Scopes. */
    ir_id alias_scope, no_alias;
} ir_access;

enum { IR_ACCESS_MAX_WORDS = 6 };

/* The memory operands of Vulkan's memory model, which only memory that invocations share may have. */
#define IR_ACCESS_MEMORY_MODEL_MASK                                                                          \
    ((uint32_t)(SpvMemoryAccessNonPrivatePointerMask | SpvMemoryAccessMakePointerVisibleMask |               \
                SpvMemoryAccessMakePointerAvailableMask))

/* Where in `ops` the memory operands of a load, a store or a copy start. Otherwise the count. */
static inline uint32_t ir_access_mask_index(const ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpLoad:
        return IR_LOAD_MASK;
    case SpvOpStore:
    case SpvOpCopyMemory:
        return IR_STORE_MASK;
    case SpvOpCopyMemorySized:
        return IR_SIZED_COPY_MASK;
    default:
        return inst->count;
    }
}

/* Their first mask, or 0 if there is none. */
static inline uint32_t ir_access_mask(const ir_inst *inst)
{
    return ir_word(inst, ir_access_mask_index(inst));
}

/* Of an OpLoad or OpStore. */
ir_access ir_access_of(const ir_inst *inst);
void ir_set_access(ir_module *m, ir_inst *inst, const ir_access *access);
/* The operands for a load that reads the old value before a widened store. That load must see what other
 * invocations have made available at the store's scope. */
ir_access ir_access_before_store(ir_access store);

ir_id ir_load_with(ir_builder *b, ir_id type, ir_id pointer, const ir_access *access);
void ir_store_with(ir_builder *b, ir_id pointer, ir_id value, const ir_access *access);

/* An OpCopyMemory, or a Modf or Frexp of GLSL.std.450. */
bool ir_is_indirect_access(const ir_module *m, const ir_inst *inst);
/* Rewrites one of those so that only an OpLoad and an OpStore use its pointers. */
void ir_expand_access(ir_module *m, ir_inst *inst);

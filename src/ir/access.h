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

/* Of an OpLoad or OpStore. */
ir_access ir_access_of(const ir_inst *inst);
void ir_set_access(ir_module *m, ir_inst *inst, const ir_access *access);
/* For the load that widening a store adds: it must see what others have made available at the store's
 * scope. */
ir_access ir_access_before_store(ir_access store);

ir_id ir_load_with(ir_builder *b, ir_id type, ir_id pointer, const ir_access *access);
void ir_store_with(ir_builder *b, ir_id pointer, ir_id value, const ir_access *access);

/* An OpCopyMemory, or a Modf or Frexp of GLSL.std.450. */
bool ir_is_indirect_access(const ir_module *m, const ir_inst *inst);
/* Rewrites one of those so that only an OpLoad and an OpStore use its pointers. */
void ir_expand_access(ir_module *m, ir_inst *inst);

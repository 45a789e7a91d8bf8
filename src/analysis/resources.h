/* The variables that the application binds. */
#pragma once

#include "ir/ir.h"

typedef struct {
    ir_inst *variable;
    uint32_t set, binding;
    ir_id element; /* Its type, without arrays. */
} resource;

typedef VEC(resource) resource_vec;

/* Those with a Binding, in the module's order. */
resource_vec resources_of(const ir_module *m, arena *a);
/* Whether a variable of a block, or else each of its members, is NonWritable. */
bool is_read_only_buffer(const ir_module *m, const ir_inst *variable);

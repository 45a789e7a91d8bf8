/* The variables that the application binds. */
#pragma once

#include "ir/ir.h"

typedef struct {
    ir_inst *variable;
    uint32_t set, binding;
    ir_id element; /* Its type, without arrays. */
} resource;

typedef VEC(resource) resource_vec;

/* The OpVariables with a Binding, in the module's order. */
resource_vec resources_of(const ir_module *m, arena *a);
/* The untyped variables too, for those who only read or renumber bindings. Their `element` may be 0. */
resource_vec resources_with_untyped(const ir_module *m, arena *a);
/* The type that a variable holds, or that any typed pointer points to. An untyped variable may have none. */
ir_id variable_data_type(const ir_module *m, const ir_inst *variable);
/* Whether a variable of a block, or else each of its members, is NonWritable. */
bool is_read_only_buffer(const ir_module *m, const ir_inst *variable);

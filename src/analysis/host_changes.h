/* What passes changed in the things that the application supplies. The report is made from it. */
#pragma once

#include "ir/ir.h"

/* Where a resource was in the input. */
typedef struct {
    bool has_binding; /* Or else it holds push constants, the host's values, or both. */
    uint32_t set, binding;
    uint32_t element, array_length; /* Of an array that was taken apart; otherwise both are 0. */
    bool has_push_constants;
    bool is_depth_copy; /* It takes the plain uses of an image or sampler that is also compared with. */
    bool is_input_attachment;
    uint32_t attachment_index;
} resource_origin;

/* A built-in that is now read from a uniform buffer. */
typedef struct {
    SpvBuiltIn built_in;
    uint32_t set, binding, offset;
} host_value;

/* A specialization constant that the target cannot override. */
typedef struct {
    uint32_t id;
    const char *name, *value, *reason; /* The name may be NULL. */
} frozen_constant;

typedef struct host_changes {
    map origin_of; /* From a variable to its index in `origins` + 1. */
    VEC(resource_origin) origins;
    VEC(host_value) values;
    VEC(frozen_constant) frozen;
} host_changes;

/* In the module's arena. */
host_changes *host_changes_of(ir_module *m);

/* Unless a pass has recorded another, it is what the variable's own decorations say. */
resource_origin origin_of_resource(ir_module *m, ir_id variable);
void set_resource_origin(ir_module *m, ir_id variable, resource_origin origin);

#include "lower/webgpu/host_buffer.h"

#include "lower/webgpu/webgpu.h"

enum { DEFAULT_BINDING = 999 };

static const char *check_binding(const char *value)
{
    uint32_t set, binding;
    return parse_binding(value, 0, &set, &binding) ? NULL : "a set and a binding, such as 3:0";
}

const pass_option push_constant_binding_flag = {
    {"push-constant-binding", "SET:BINDING", "the uniform buffer for push constants and host values (0:999)"},
    check_binding,
    .role = OPTION_CONFIGURES};

host_value host_buffer_place(const pass_context *c)
{
    host_value place = {.binding = DEFAULT_BINDING};
    const given_option *given = pass_given(c, &push_constant_binding_flag);
    if (given)
        parse_binding(given->value, 0, &place.set, &place.binding);
    return place;
}

void bind_as_host_buffer(pass_context *c, ir_id variable, bool has_push_constants)
{
    host_value place = host_buffer_place(c);
    set_resource_origin(c->m, variable, (resource_origin){.has_push_constants = has_push_constants});
    ir_decorate(c->m, variable, SpvDecorationDescriptorSet, &place.set, 1);
    ir_decorate(c->m, variable, SpvDecorationBinding, &place.binding, 1);
}

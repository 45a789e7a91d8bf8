#include "lower/webgpu/binding_rule.h"

#include "analysis/host_changes.h"
#include "lower/webgpu/webgpu.h"
#include "transform/descriptors.h"

enum { SAMPLER_OFFSET = 500, ARRAY_STRIDE = 16 };

static bool parse_offset(const char *value, uint32_t *offset)
{
    return starts_with(value, "offset:") && parse_u32(strchr(value, ':') + 1, 0, offset) && *offset;
}

static const char *check_convention(const char *value)
{
    uint32_t offset;
    return strcmp(value, "interleave") == 0 || parse_offset(value, &offset)
               ? NULL
               : "interleave, or an offset above 0 such as offset:16";
}

static const char *check_stride(const char *value)
{
    uint32_t stride;
    return parse_u32(value, 0, &stride) && stride ? NULL : "a number above 0";
}

const pass_option sampler_bindings_flag = {
    {"sampler-bindings", "offset:N|interleave", "where a split sampler goes (offset:500)"},
    check_convention,
    .role = OPTION_CONFIGURES};
const pass_option array_stride_flag = {
    {"array-binding-stride", "N", "how far apart the elements of a descriptor array go (16)"},
    check_stride,
    .role = OPTION_CONFIGURES};

static bool interleaves(const pass_context *c)
{
    const given_option *given = pass_given(c, &sampler_bindings_flag);
    return given && strcmp(given->value, "interleave") == 0;
}

void move_binding(ir_module *m, ir_id variable, uint64_t binding)
{
    if (binding > UINT32_MAX)
        ir_error(m, DIAG_LIMIT, ir_def(m, variable), "this resource's new binding does not fit in 32 bits");
    else
        set_binding(m, variable, (uint32_t)binding);
}

uint64_t element_binding(const pass_context *c, uint32_t first, uint32_t element)
{
    return first +
           (uint64_t)element * number_given(c, &array_stride_flag, ARRAY_STRIDE) * (interleaves(c) ? 2 : 1);
}

uint64_t renumbered_binding(const pass_context *c, uint32_t binding, bool is_split_sampler)
{
    if (interleaves(c))
        return 2 * (uint64_t)binding + is_split_sampler;
    uint32_t offset = SAMPLER_OFFSET;
    const given_option *given = pass_given(c, &sampler_bindings_flag);
    if (given)
        parse_offset(given->value, &offset);
    return (uint64_t)binding + (is_split_sampler ? offset : 0);
}

/* Two ways to do without run-time indices of descriptors. */
#include "analysis/resources.h"
#include "pointer/descriptor_arrays.h"
#include "pointer/pointer.h"
#include "transform/descriptors.h"

static void split(pass_context *c, const resource *r)
{
    bool keeps_all = c->settings->preserved.bindings || ir_is_in_entry_point(c->m, r->variable->id);
    u32_vec elements = split_descriptor_array(c, r->variable, keeps_all);
    VEC_EACH(i, &elements)
        if (elements.items[i])
            set_binding(c->m, elements.items[i], r->binding + i);
}

static void expand_arrays(pass_context *c, bool splits)
{
    resource_vec resources = resources_of(c->m, &c->arena);
    bool has_any = false;
    VEC_EACH(i, &resources) {
        if (!has_fixed_length(c->m, resources.items[i].variable))
            continue;
        if (ir_failed(c->m) || (!has_any && !pointer_name_descriptors(c)))
            return;
        has_any = true;
        expand_descriptor_indices(c, resources.items[i].variable);
        if (splits && !ir_failed(c->m))
            split(c, &resources.items[i]);
    }
    if (has_any && !ir_failed(c->m) && pointer_name_descriptors(c))
        pointer_localize(c, NULL);
}

static void switch_on_indices(pass_context *c)
{
    expand_arrays(c, false);
}

static void split_arrays(pass_context *c)
{
    expand_arrays(c, true);
}

const pass pass_constant_descriptor_indices = {
    {"constant-descriptor-indices", NULL, "turns a run-time index of descriptors into a switch"},
    .selection = PASS_ON_REQUEST,
    .run = switch_on_indices,
};

const pass pass_split_descriptor_arrays = {
    {"split-descriptor-arrays", NULL, "gives each element of an array of descriptors a binding of its own"},
    .selection = PASS_ON_REQUEST,
    .run = split_arrays,
};

/* Gives each element of a fixed array of descriptors a binding: see binding_rule.h.
 *
 *   Before:  uniform texture2D t[2];      After:  uniform texture2D t0, t1;
 *            use(t[i]);                           switch (i) { case 0: use(t0); break; default: use(t1); }
 *
 * Leaves: unbounded arrays, for webgpu-check to refuse. */
#include "analysis/resources.h"
#include "lower/webgpu/binding_rule.h"
#include "lower/webgpu/collisions.h"
#include "lower/webgpu/webgpu.h"
#include "pointer/descriptor_arrays.h"
#include "pointer/pointer.h"
#include "transform/descriptors.h"

static void split_arrays(pass_context *c)
{
    ir_module *m = c->m;
    resource_vec resources = resources_of(m, &c->arena);
    bool has_any = false;
    VEC_EACH(i, &resources) {
        const resource *r = &resources.items[i];
        if (!has_fixed_length(m, r->variable) || ir_failed(m) || (!has_any && !name_variables(c)))
            continue;
        has_any = true;
        expand_descriptor_indices(c, r->variable);
        u32_vec elements = ir_failed(m)
                               ? (u32_vec){0}
                               : split_descriptor_array(c, r->variable, c->settings->preserved.bindings);
        VEC_EACH(k, &elements)
            if (elements.items[k])
                move_binding(m, elements.items[k], element_binding(c, r->binding, k));
    }
    if (has_any && !ir_failed(m) && pointer_name_descriptors(c) && pointer_localize(c, NULL))
        check_collisions(c);
}

const pass pass_descriptor_arrays = {
    {"descriptor-arrays", NULL,
     "gives each element of an array of descriptors a binding, a fixed stride apart"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&array_stride_flag),
    .applies = is_shader,
    .run = split_arrays,
};

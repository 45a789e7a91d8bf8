/* Gives the image and the sampler at one binding a binding each: see binding_rule.h.
 *
 *   Before:  layout(binding = 1) uniform sampler2D t;      After:  layout(binding = 1) uniform texture2D t;
 *                                                                  layout(binding = 501) uniform sampler s;
 *
 * An image and a sampler that are two variables at one binding, as DXC leaves them, move in the same way. A
 * sampler that nothing uses goes. */
#include "analysis/resources.h"
#include "lower/webgpu/binding_rule.h"
#include "lower/webgpu/collisions.h"
#include "lower/webgpu/webgpu.h"
#include "transform/dead_code.h"
#include "transform/split_samplers.h"

static void split_combined(pass_context *c)
{
    ir_module *m = c->m;
    resource_vec resources = resources_of(m, &c->arena);
    bool has_any = false;
    VEC_EACH(i, &resources) {
        if (ir_op_of(m, resources.items[i].element) != SpvOpTypeSampledImage ||
            ir_storage_class(resources.items[i].variable) != SpvStorageClassUniformConstant)
            continue;
        if (ir_failed(m) || (!has_any && !name_variables(c)))
            return;
        has_any = true;
        split_sampler parts = split_combined_sampler(c, resources.items[i].variable);
        if (!parts.sampler || ir_failed(m))
            continue;
        sweep_dead_code(m);
        if (!ir_is_needed(m, parts.sampler) && !c->settings->preserved.bindings)
            ir_discard(m, ir_def(m, parts.sampler));
    }
}

static void split_samplers(pass_context *c)
{
    ir_module *m = c->m;
    split_combined(c);
    resource_vec resources = resources_of(m, &c->arena);
    map images = {0};
    VEC_EACH(i, &resources)
        if (ir_op_of(m, resources.items[i].element) == SpvOpTypeImage)
            map_put(&c->arena, &images, map_pair(resources.items[i].set, resources.items[i].binding), 1);
    VEC_EACH(i, &resources) {
        const resource *r = &resources.items[i];
        bool is_split =
            ir_op_of(m, r->element) == SpvOpTypeSampler && map_get(&images, map_pair(r->set, r->binding));
        uint64_t binding = renumbered_binding(c, r->binding, is_split);
        if (binding != r->binding)
            move_binding(m, r->variable->id, binding);
    }
    check_collisions(c);
}

const pass pass_split_samplers = {
    {"split-samplers", NULL, "gives the image and the sampler at one binding a binding each"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&sampler_bindings_flag),
    .applies = is_shader,
    .run = split_samplers,
};

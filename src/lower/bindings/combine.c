/* Makes the image at each given binding a combined image sampler. A sampler at the same binding is then part
 * of it, and its variable is left unused. Leaves: arrays and unused images, as spirv-opt does. */
#include "analysis/origin.h"
#include "analysis/pointer_uses.h"
#include "analysis/resources.h"
#include "pointer/pointer.h"
#include "transform/dead_code.h"
#include "transform/descriptors.h"

#include <string.h>

/* Reads one "SET:BINDING" and moves past it. */
static bool next_binding(const char **at, uint32_t *set, uint32_t *binding)
{
    *at += strspn(*at, " \t");
    size_t length = strcspn(*at, " \t");
    const char *start = *at, *colon = memchr(start, ':', length);
    if (!colon || !parse_u32(start, ':', set) || !parse_u32(colon + 1, start[length], binding))
        return false;
    *at += length;
    return true;
}

static const char *check_bindings(const char *value)
{
    uint32_t set, binding, count = 0;
    while (next_binding(&value, &set, &binding))
        count++;
    return count && !*value ? NULL : "sets and bindings, such as '0:1 0:2'";
}

static bool is_own_sampler(const ir_module *m, ir_id sampler, const ir_inst *own)
{
    const ir_inst *load = origin_before_copies(m, sampler);
    return load->op == SpvOpLoad && origin_root(m, ir_pointer(load)) == own;
}

static void combine_load(pass_context *c, ir_inst *load, ir_id variable, const ir_inst *sampler)
{
    ir_module *m = c->m;
    ir_builder b = ir_before(m, load);
    ir_id combined = load_same_element(&b, load, variable);
    ir_inst_vec users = ir_users(m, &c->scratch, load->id);
    VEC_EACH(i, &users)
        if (users.items[i]->op == SpvOpSampledImage && is_own_sampler(m, ir_sampler(users.items[i]), sampler))
            ir_replace(m, users.items[i], combined);
    ir_rewrite(m, load, SpvOpImage, load->type, &combined, 1);
}

static void combine(pass_context *c, const resource *image, const ir_inst *sampler)
{
    ir_module *m = c->m;
    ir_id element = ir_intern(m, SpvOpTypeSampledImage, 0, &image->element, 1);
    ir_id variable = add_descriptor_like(m, image->variable, element, "");
    pointer_uses derived = pointer_uses_of(m, &c->scratch, image->variable, false);
    VEC_EACH(i, &derived.uses)
        if (derived.uses.items[i].user->op == SpvOpLoad)
            combine_load(c, derived.uses.items[i].user, variable, sampler);
    remove_unused_pointers(m, &derived);
    ir_discard(m, image->variable);
    m->rewrites++;
}

static bool is_loaded(pass_context *c, ir_inst *variable)
{
    pointer_uses derived = pointer_uses_of(c->m, &c->scratch, variable, false);
    VEC_EACH(i, &derived.uses)
        if (derived.uses.items[i].user->op == SpvOpLoad)
            return true;
    return false;
}

/* From SPIR-V 1.6, a texel buffer is no sampled image. */
static bool takes_sampler(const ir_module *m, ir_id type)
{
    return ir_op_of(m, type) == SpvOpTypeImage && ir_image_sampled(ir_def(m, type)) != 2 &&
           (ir_image_of(m, type).dim != SpvDimBuffer || m->version < SPIRV_VERSION(1, 6));
}

static void combine_at(pass_context *c, uint32_t set, uint32_t binding)
{
    ir_module *m = c->m;
    resource_vec resources = resources_of(m, &c->scratch), images = {0};
    const ir_inst *sampler = NULL;
    VEC_EACH(i, &resources) {
        const resource *r = &resources.items[i];
        if (r->set != set || r->binding != binding || ir_pointee(m, r->variable->type) != r->element)
            continue;
        if (ir_op_of(m, r->element) == SpvOpTypeSampler)
            sampler = r->variable;
        else if (takes_sampler(m, r->element) && is_loaded(c, r->variable))
            VEC_PUSH(&c->scratch, &images, *r);
    }
    VEC_EACH(i, &images)
        combine(c, &images.items[i], sampler);
    IR_EACH_USE(use, m, sampler ? sampler->id : 0)
        ir_mark_maybe_dead(m, use->user->id);
    sweep_dead_code(m);
    if (sampler && ir_is_needed(m, sampler->id)) {
        ir_error(m, DIAG_ILLEGAL, sampler,
                 "the sampler at %u:%u is used with an image that has another binding", set, binding);
        diag_hint(
            m->diag,
            "give each image a sampler of its own, or leave this binding out of --convert-to-sampled-image");
    }
}

static void combine_given(pass_context *c)
{
    const char *at = c->run->value;
    uint32_t set, binding;
    if (at && pointer_name_descriptors(c))
        while (!ir_failed(c->m) && next_binding(&at, &set, &binding))
            combine_at(c, set, binding);
}

static const pass_option flag = {
    {"convert-to-sampled-image", "'SET:BINDING ...'", "combine the image and the sampler at each binding"},
    check_bindings,
    .role = OPTION_RUNS_IN_ORDER};

const pass pass_convert_to_sampled_image = {
    {"convert-to-sampled-image", NULL, "makes the images at given bindings combined image samplers"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&flag),
    .run = combine_given,
};

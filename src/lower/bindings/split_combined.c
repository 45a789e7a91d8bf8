/* Splits each combined image sampler into an image and a sampler, both at its binding. */
#include "analysis/pointer_uses.h"
#include "analysis/resources.h"
#include "pointer/pointer.h"
#include "transform/descriptors.h"
#include "transform/split_samplers.h"

/* Whatever used the combined variable uses both parts, so that --resolve-binding-conflicts tells them apart
 * even where the code only fetches. -O deletes these loads. */
static void keep_sampler_used(pass_context *c, split_sampler parts)
{
    ir_module *m = c->m;
    pass_clear_scratch(c);
    IR_EACH_USE(use, m, parts.sampler)
        if (ir_block_of(use->user))
            pass_set_mark(c, ir_function_of(use->user)->def->id, 1);
    pointer_uses derived = pointer_uses_of(m, &c->scratch, ir_def(m, parts.image), false);
    VEC_EACH(i, &derived.uses) {
        ir_inst *load = derived.uses.items[i].user;
        if (load->op != SpvOpLoad || pass_mark(c, ir_function_of(load)->def->id))
            continue;
        pass_set_mark(c, ir_function_of(load)->def->id, 1);
        ir_builder b = ir_before(m, load);
        load_same_element(&b, load, parts.sampler);
    }
}

static void split_all(pass_context *c)
{
    resource_vec resources = resources_of(c->m, &c->arena);
    VEC(split_sampler) split = {0};
    VEC_EACH(i, &resources) {
        if (ir_op_of(c->m, resources.items[i].element) != SpvOpTypeSampledImage)
            continue;
        if (ir_failed(c->m) || (!split.count && !pointer_name_descriptors(c)))
            return;
        VEC_PUSH(&c->arena, &split, split_combined_sampler(c, resources.items[i].variable));
    }
    ir_forget_maybe_dead(c->m);
    if (!split.count || ir_failed(c->m) || !pointer_localize(c, NULL))
        return;
    VEC_EACH(i, &split)
        if (split.items[i].sampler)
            keep_sampler_used(c, split.items[i]);
    ir_forget_maybe_dead(c->m);
}

static const pass_option flag = {
    {"split-combined-image-sampler", NULL, "split each combined image sampler in two, at one binding"},
    .role = OPTION_RUNS_IN_ORDER};

const pass pass_split_combined_image_sampler = {
    {"split-combined-image-sampler", NULL, "splits combined image samplers into images and samplers"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&flag),
    .run = split_all,
};

/* Three passes that leave one image, sampler or buffer at each binding. A new binding depends on the old one
 * alone, so that stages which are processed apart agree.
 *
 *   split-samplers      sampler2D at n                        an image at n and a sampler at n + 500
 *   descriptor-arrays   t[3] at n                             t[0] at n, t[1] at n + 16, t[2] at n + 32
 *   depth-textures      an image at n, compared and read      a depth image at n, a plain one at n + 16
 *
 * With --sampler-bindings=interleave every binding n is doubled, and so is that stride. */
#include "transform/descriptors.h"
#include "analysis/entry_points.h"
#include "analysis/host_changes.h"
#include "analysis/image_uses.h"
#include "analysis/origin.h"
#include "analysis/resources.h"
#include "lower/webgpu/collisions.h"
#include "lower/webgpu/webgpu.h"
#include "pointer/descriptor_arrays.h"
#include "pointer/pointer.h"
#include "transform/dead_code.h"
#include "transform/retype.h"
#include "transform/split_samplers.h"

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

static const pass_option convention_flag = {
    {"sampler-bindings", "offset:N|interleave", "where a split sampler goes (offset:500)"},
    check_convention,
    OPTION_CONFIGURES};
static const pass_option stride_flag = {
    {"array-binding-stride", "N", "how far apart the elements of a descriptor array go (16)"},
    check_stride,
    OPTION_CONFIGURES};

static bool interleaves(const pass_context *c)
{
    const given_option *given = pass_given(c, &convention_flag);
    return given && strcmp(given->value, "interleave") == 0;
}

static void move_to(ir_module *m, ir_id variable, uint64_t binding)
{
    if (binding > UINT32_MAX)
        ir_error(m, DIAG_LIMIT, ir_def(m, variable), "this resource's new binding does not fit in 32 bits");
    else
        set_binding(m, variable, (uint32_t)binding);
}

static uint64_t element_binding(const pass_context *c, uint32_t first, uint32_t element)
{
    return first + (uint64_t)element * number_given(c, &stride_flag, ARRAY_STRIDE) * (interleaves(c) ? 2 : 1);
}

/* ---- split-samplers */

static bool is_sampler(const ir_module *m, const resource *r)
{
    return ir_op_of(m, r->element) == SpvOpTypeSampler;
}

static void split_combined(pass_context *c)
{
    ir_module *m = c->m;
    resource_vec resources = resources_of(m, &c->arena);
    bool has_any = false;
    VEC_EACH(i, &resources) {
        if (ir_op_of(m, resources.items[i].element) != SpvOpTypeSampledImage)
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
    uint32_t offset = interleaves(c) ? 1 : SAMPLER_OFFSET, factor = interleaves(c) ? 2 : 1;
    const given_option *given = pass_given(c, &convention_flag);
    if (given && !interleaves(c))
        parse_offset(given->value, &offset);

    resource_vec resources = resources_of(m, &c->arena);
    map images = {0};
    VEC_EACH(i, &resources)
        if (ir_op_of(m, resources.items[i].element) == SpvOpTypeImage)
            map_put(&c->arena, &images, map_pair(resources.items[i].set, resources.items[i].binding), 1);
    VEC_EACH(i, &resources) {
        const resource *r = &resources.items[i];
        bool is_split = is_sampler(m, r) && map_get(&images, map_pair(r->set, r->binding));
        uint64_t binding = (uint64_t)factor * r->binding + (is_split ? offset : 0);
        if (binding != r->binding)
            move_to(m, r->variable->id, binding);
    }
    check_collisions(c);
}

const pass pass_split_samplers = {
    {"split-samplers", NULL, "gives the image and the sampler at one binding a binding each"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&convention_flag),
    .applies = is_shader,
    .run = split_samplers,
};

/* ---- descriptor-arrays */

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
                move_to(m, elements.items[k], element_binding(c, r->binding, k));
    }
    if (has_any && !ir_failed(m) && pointer_name_descriptors(c) && pointer_localize(c, NULL))
        check_collisions(c);
}

const pass pass_descriptor_arrays = {
    {"descriptor-arrays", NULL,
     "gives each element of an array of descriptors a binding, a fixed stride apart"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&stride_flag),
    .applies = is_shader,
    .run = split_arrays,
};

/* ---- depth-textures */

static bool is_texture(const ir_module *m, const resource *r)
{
    ir_image image = ir_image_of(m, r->element);
    return image.type && !image.may_be_storage && r->element == ir_pointee(m, r->variable->type);
}

static bool differ_only_in_depth(const ir_module *m, ir_id first, ir_id second)
{
    const ir_inst *a = ir_def(m, first), *b = ir_def(m, second);
    bool is_same = a->op == b->op && a->count == b->count;
    for (uint32_t i = 0; is_same && i < a->count; i++)
        is_same = i == IR_IMAGE_DEPTH || a->ops[i] == b->ops[i];
    return is_same;
}

/* Several variables may name one descriptor, as when GLSL declares it with and without `Shadow`. */
static void merge_aliases(pass_context *c)
{
    ir_module *m = c->m;
    resource_vec resources = resources_of(m, &c->arena);
    map first_at = {0};
    VEC_EACH(i, &resources) {
        const resource *r = &resources.items[i];
        uint64_t place = map_pair(r->set, r->binding);
        ir_id first = map_get(&first_at, place);
        if (!ir_is_handle(m, ir_pointee(m, r->variable->type)))
            continue;
        if (!first)
            map_put(&c->arena, &first_at, place, r->variable->id);
        if (!first || !differ_only_in_depth(m, ir_pointee_of(m, first), r->element) ||
            !share_an_entry_point(m, &c->scratch, first, r->variable->id) || !name_variables(c))
            continue;
        if (!is_sampler(m, r))
            set_image_type(c, r->variable, ir_pointee_of(m, first));
        ir_undecorate(m, first, SpvDecorationNonReadable);
        ir_undecorate(m, first, SpvDecorationNonWritable);
        ir_detach(m, r->variable->id);
        ir_replace(m, r->variable, first);
    }
}

/* Gives the instruction loads of its own, and takes from `copy` what it took from `variable`. */
static void redirect(ir_module *m, ir_inst *use, ir_id variable, ir_id copy)
{
    const ir_inst *before = use->prev;
    ir_remake_images(m, use, NULL);
    for (ir_inst *made = use->prev; made != before; made = made->prev)
        if (made->op == SpvOpLoad && origin_root(m, ir_pointer(made))->id == variable)
            ir_set_operand(m, made, IR_POINTER, copy);
}

/* The plain uses get a copy, which is numbered as if it were the next element of an array. */
static ir_inst *separate_plain_uses(pass_context *c, const resource *r, const image_uses *uses)
{
    ir_module *m = c->m;
    ir_id copy = add_descriptor_like(m, r->variable, r->element, "_plain");
    uint32_t length = origin_of_resource(m, copy).array_length;
    move_to(m, copy, element_binding(c, r->binding, length ? length : 1));
    VEC_EACH(i, &uses->uses) {
        ir_inst *use = uses->uses.items[i];
        if (ir_op_has(use->op, IR_OP_TAKES_OFFSET) && !ir_op_has(use->op, IR_OP_COMPARES_DEPTH))
            redirect(m, use, r->variable->id, copy);
    }
    sweep_dead_code(m);
    m->rewrites++;
    return ir_def(m, copy);
}

static void set_depth(pass_context *c, ir_inst *variable, bool is_depth)
{
    ir_id type = ir_pointee(c->m, variable->type);
    if (ir_image_depth(ir_def(c->m, type)) != is_depth)
        set_image_type(c, variable, image_type_with(c->m, type, IR_IMAGE_DEPTH, is_depth));
}

static void separate_depth_uses(pass_context *c)
{
    ir_module *m = c->m;
    if (!ir_may_hold(m, SpvOpTypeImage) || !name_variables(c))
        return;
    merge_aliases(c);
    resource_vec resources = resources_of(m, &c->arena);
    bool has_copies = false;
    VEC_EACH(i, &resources) {
        const resource *r = &resources.items[i];
        if (!is_texture(m, r) && ir_op_of(m, ir_pointee(m, r->variable->type)) != SpvOpTypeSampler)
            continue;
        image_uses uses = image_uses_of(m, &c->scratch, r->variable->id);
        ir_inst *copy = uses.compares && uses.reads ? separate_plain_uses(c, r, &uses) : NULL;
        has_copies |= copy != NULL;
        if (is_texture(m, r))
            set_depth(c, r->variable, uses.compares || (ir_image_of(m, r->element).is_depth && !uses.reads));
        if (copy && ir_op_of(m, r->element) == SpvOpTypeImage)
            set_depth(c, copy, false);
    }
    if (has_copies)
        check_collisions(c);
}

const pass pass_depth_textures = {
    {"depth-textures", NULL,
     "binds twice an image or sampler that is used with and without depth comparison"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = separate_depth_uses,
};

/* Makes each texture either a depth texture, which is compared with, or a plain one. WGSL has a type for
 * each, and likewise for samplers. One that is used in both ways is bound twice.
 *
 *   Before:  an image at n, compared and fetched      After:  a depth image at n, a plain one at n + 16 */
#include "analysis/entry_points.h"
#include "analysis/host_changes.h"
#include "analysis/image_uses.h"
#include "analysis/origin.h"
#include "analysis/resources.h"
#include "lower/webgpu/binding_rule.h"
#include "lower/webgpu/collisions.h"
#include "lower/webgpu/webgpu.h"
#include "transform/dead_code.h"
#include "transform/descriptors.h"
#include "transform/retype.h"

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
        if (ir_op_of(m, r->element) != SpvOpTypeSampler)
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
    resource_origin origin = origin_of_resource(m, copy);
    origin.is_depth_copy = true;
    set_resource_origin(m, copy, origin);
    move_binding(m, copy, element_binding(c, r->binding, origin.array_length ? origin.array_length : 1));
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

/* The resources that WebGPU can bind, and what it can do with an image. */
#include "analysis/entry_points.h"
#include "analysis/host_changes.h"
#include "analysis/resources.h"
#include "lower/webgpu/check.h"
#include "lower/webgpu/image_operands.h"
#include "lower/webgpu/webgpu.h"
#include "target/formats.h"

enum { BIND_GROUPS = 4, BINDINGS = 1000 }; /* What every device has. */

static bool asks_for_layers(const ir_module *m, const ir_inst *query)
{
    IR_EACH_USE(use, m, query->id)
        if (!ir_is_debug(m, use->user) &&
            (use->user->op != SpvOpCompositeExtract || ir_extract_index(use->user) == 2))
            return true;
    return false;
}

static void check_sample(ir_module *m, const ir_inst *inst, const ir_image *image)
{
    uint32_t mask = ir_image_operands(inst);
    ir_id level = image_operand(inst, SpvImageOperandsLodMask, 0);
    ir_id offset = image_operand(inst, SpvImageOperandsConstOffsetMask, 0);
    bool is_gather = ir_op_has(inst->op, IR_OP_GATHER), compares = ir_op_has(inst->op, IR_OP_COMPARES_DEPTH);
    bool picks_level = mask & (SpvImageOperandsBiasMask | SpvImageOperandsGradMask);
    if ((compares || is_gather) && (picks_level || (level && !is_zero(m, level))))
        no_form(m, inst, "comparisons or gathers at a chosen level of detail", "use level 0");
    else if (!is_gather && ir_op_of(m, image->sampled_type) != SpvOpTypeFloat)
        no_form(m, inst, "sampling of integer textures", "fetch or gather the texels");
    else if (mask & SpvImageOperandsOffsetMask || (offset && !is_near_offset(m, offset)))
        no_form(m, inst, "sample offsets but constants from -8 to 7", "move the coordinate");
    else if (image->dim == SpvDim1D && (compares || picks_level || offset))
        no_form(m, inst, "comparisons, gradients, biases or offsets for 1D textures",
                "use a 2D texture of height 1");
}

void check_image_operation(pass_context *c, const ir_inst *inst)
{
    ir_module *m = c->m;
    if (inst->op == SpvOpImageTexelPointer) {
        no_form(m, inst, "image atomics", "use a storage buffer");
        return;
    }
    ir_image image = image_of_operation(m, inst);
    if (inst->op == SpvOpImageQueryLod)
        no_form(m, inst, "query of the level of detail",
                "compute it from derivatives and the texture's size");
    else if (is_size_query(inst) && image.arrayed && asks_for_layers(m, inst) && !ignores_limits(c))
        no_form(m, inst, "query of an image's layers that naga reads",
                "pass their number in a uniform, or pass --ignore-webgpu-limits for Tint alone");
    else if (ir_image_operands(inst) & (SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask))
        no_form(m, inst, "texels of another signedness than their image",
                "declare the image with that signedness");
    else if (ir_op_has(inst->op, IR_OP_TAKES_SAMPLER))
        check_sample(m, inst, &image);
}

static void check_storage_image(pass_context *c, const resource *r, const ir_image *image)
{
    ir_module *m = c->m;
    const texel_format *format = texel_format_of(image->format);
    resource_origin origin = origin_of_resource(m, r->variable->id);
    const char *flag =
        arena_printf(&c->scratch, "--storage-image-format=%u:%u=FORMAT", origin.set, origin.binding);
    bool goes_one_way = ir_find_decoration(m, r->variable->id, SpvDecorationNonWritable) ||
                        ir_find_decoration(m, r->variable->id, SpvDecorationNonReadable);
    const ir_inst *scalar = ir_def(m, image->sampled_type);
    if (image->multisampled || image->dim == SpvDimCube)
        no_form(m, r->variable, "storage images of this shape", "use a 2D array");
    else if (!format)
        no_form(m, r->variable, "storage images without a format",
                arena_printf(&c->scratch, "give it one with %s", flag));
    else if (scalar->op == SpvOpTypeInt && ir_signedness(scalar) != (format->texels == TEXELS_SIGNED))
        no_form(m, r->variable, "texels of another signedness than their format",
                arena_printf(&c->scratch, "change the format with %s", flag));
    else if (format->support < (goes_one_way ? STORAGE_READ_OR_WRITE : STORAGE_READ_AND_WRITE) &&
             !ignores_limits(c))
        no_form(m, r->variable,
                arena_printf(&c->scratch, "%sstorage images of format %s on every device",
                             goes_one_way ? "" : "read-write ", format->glsl_name),
                arena_printf(&c->scratch, "choose another with %s, " BEYOND_LIMITS, flag));
}

static void check_image(pass_context *c, const resource *r, const ir_image *image)
{
    ir_module *m = c->m;
    if (image->dim == SpvDimBuffer)
        no_form(m, r->variable, "texel buffers", "use a storage buffer");
    else if ((image->arrayed && (image->dim == SpvDim1D || image->multisampled)) || image->dim > SpvDimCube)
        no_form(m, r->variable, "images of this shape", "use a 2D image, or a 2D array of one sample");
    else if (ir_width(m, image->sampled_type) != 32)
        no_form(m, r->variable, "texels of this type", "use 32-bit texels");
    else if (image->may_be_storage)
        check_storage_image(c, r, image);
}

static bool is_writable(const ir_module *m, const resource *r)
{
    return (ir_storage_class(r->variable) == SpvStorageClassStorageBuffer ||
            ir_image_of(m, r->element).may_be_storage) &&
           !ir_find_decoration(m, r->variable->id, SpvDecorationNonWritable);
}

static void check_resource(pass_context *c, const resource *r)
{
    ir_module *m = c->m;
    ir_image image = ir_image_of(m, r->element);
    if (r->element != ir_pointee(m, r->variable->type))
        no_form(m, r->variable, "unbounded arrays of descriptors",
                "give the array a length, or use an array texture");
    else if (image.type)
        check_image(c, r, &image);
    if (is_writable(m, r) && is_used_in_stage(m, &c->scratch, r->variable->id, SpvExecutionModelVertex))
        no_form(m, r->variable, "writable storage in a vertex shader", "write it from a compute shader");
    if ((r->set >= BIND_GROUPS || r->binding >= BINDINGS) && !ignores_limits(c))
        no_form(m, r->variable,
                arena_printf(&c->scratch, "binding %u:%u on every device", r->set, r->binding),
                "keep sets below 4 and bindings below 1000 (a split sampler's too: see "
                "--sampler-bindings), " BEYOND_LIMITS);
}

void check_resources(pass_context *c)
{
    ir_module *m = c->m;
    resource_vec resources = resources_of(m, &c->arena);
    uint32_t *previous =
        ARENA_ARRAY(&c->arena, uint32_t, resources.count); /* At the same binding: index + 1. */
    map latest = {0};
    for (uint32_t i = 0; i < resources.count && !ir_failed(m); i++) {
        const resource *r = &resources.items[i];
        check_resource(c, r);
        previous[i] = map_get(&latest, map_pair(r->set, r->binding));
        map_put(&c->arena, &latest, map_pair(r->set, r->binding), i + 1);
        for (uint32_t k = previous[i]; k; k = previous[k - 1])
            if (share_an_entry_point(m, &c->scratch, r->variable->id, resources.items[k - 1].variable->id))
                no_form(m, r->variable,
                        arena_printf(&c->scratch, "second resource at binding %u:%u", r->set, r->binding),
                        "give it a binding of its own");
        pass_clear_scratch(c);
    }
}

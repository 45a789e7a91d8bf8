/* Turns an input attachment into a texture at the same binding.
 *
 *   Before:  subpassLoad(color)      After:  texelFetch(color, ivec2(gl_FragCoord.xy), 0)
 *
 * The application must end the render pass that wrote the attachment, and bind that as a texture. */
#include "analysis/host_changes.h"
#include "analysis/image_uses.h"
#include "analysis/resources.h"
#include "lower/webgpu/webgpu.h"
#include "transform/retype.h"

/* Any will do, since an entry point that lacks it gets it listed. One that has another keeps only this. */
static ir_id frag_coord(pass_context *c)
{
    ir_module *m = c->m;
    ir_id found = 0;
    IR_EACH_SAFE(global, &m->sections[IR_GLOBALS]) {
        if (global->op != SpvOpVariable || built_in_of(m, global->id) != SpvBuiltInFragCoord)
            continue;
        if (found) {
            ir_detach(m, global->id);
            ir_replace(m, global, found);
        } else {
            found = global->id;
        }
    }
    if (!found) {
        found = ir_add_global(m, SpvStorageClassInput, ir_type_vector(m, ir_type_float(m, 32), 4));
        ir_decorate(m, found, SpvDecorationBuiltIn, WORDS(SpvBuiltInFragCoord));
    }
    return found;
}

/* Vulkan requires the read's own coordinate to be zero. */
static void fetch_at_fragment(ir_module *m, ir_inst *read, ir_id position)
{
    ir_builder b = ir_before(m, read);
    ir_id whole = ir_load(&b, position), pair = ir_type_vector(m, ir_type_float(m, 32), 2);
    ir_id center = IR_EMIT(&b, SpvOpVectorShuffle, pair, whole, whole, 0, 1);
    ir_id texel = IR_EMIT(&b, SpvOpConvertFToS, shaped_like(m, pair, ir_type_int(m, 32, true)), center);
    if (ir_image_operands(read) & SpvImageOperandsSampleMask)
        ir_rewrite(
            m, read, SpvOpImageFetch, read->type,
            WORDS(ir_accessed_image(read), texel, SpvImageOperandsSampleMask, read->ops[IR_COORDINATE + 2]));
    else
        ir_rewrite(m, read, SpvOpImageFetch, read->type,
                   WORDS(ir_accessed_image(read), texel, SpvImageOperandsLodMask, ir_const_u32(m, 0)));
    m->rewrites++;
}

static void lower_attachments(pass_context *c)
{
    ir_module *m = c->m;
    if (!name_variables(c))
        return;
    resource_vec resources = resources_of(m, &c->arena);
    ir_id position = 0;
    VEC_EACH(i, &resources) {
        const resource *r = &resources.items[i];
        if (ir_op_of(m, r->element) != SpvOpTypeImage || ir_image_of(m, r->element).dim != SpvDimSubpassData)
            continue;
        image_uses uses = image_uses_of(m, &c->scratch, r->variable->id);
        VEC_EACH(k, &uses.uses) {
            position = position ? position : frag_coord(c);
            if (uses.uses.items[k]->op == SpvOpImageRead)
                fetch_at_fragment(m, uses.uses.items[k], position);
        }
        set_resource_origin(m, r->variable->id, origin_of_resource(m, r->variable->id));
        ir_undecorate(m, r->variable->id, SpvDecorationInputAttachmentIndex);
        ir_id flat = image_type_with(m, r->element, IR_IMAGE_DIM, SpvDim2D);
        ir_mark_maybe_dead(m, flat);
        set_image_type(c, r->variable, image_type_with(m, flat, IR_IMAGE_SAMPLED, 1));
    }
}

static bool applies(const pass_context *c)
{
    return ir_has_capability(c->m, SpvCapabilityInputAttachment);
}

const pass pass_input_attachments = {
    {"input-attachments", NULL, "turns input attachments into textures that are fetched from"},
    .selection = PASS_ON_REQUEST,
    .applies = applies,
    .run = lower_attachments,
};

#include "driver/bindings.h"

#include "analysis/entry_points.h"
#include "analysis/host_changes.h"
#include "analysis/image_uses.h"
#include "analysis/resources.h"
#include "analysis/wgsl_layout.h"
#include "target/formats.h"

typedef struct {
    spvl_result *result;
    ir_module *m;
    arena scratch;
    uint32_t all_stages;
    map unfiltered; /* The instructions that use a texture which WebGPU cannot filter. */
} lister;

static uint32_t stage_bit(const ir_inst *entry_point)
{
    switch (ir_execution_model(entry_point)) {
    case SpvExecutionModelVertex:
        return SPVL_STAGE_VERTEX;
    case SpvExecutionModelFragment:
        return SPVL_STAGE_FRAGMENT;
    case SpvExecutionModelGLCompute:
        return SPVL_STAGE_COMPUTE;
    default:
        return SPVL_STAGE_OTHER;
    }
}

static uint32_t stages_using(lister *l, ir_id variable)
{
    bool has_one_stage = !(l->all_stages & (l->all_stages - 1));
    if (has_one_stage)
        return ir_is_needed(l->m, variable) ? l->all_stages : 0;
    uint32_t stages = 0;
    ir_inst_vec entry_points = entry_points_using(l->m, &l->scratch, variable);
    VEC_EACH(i, &entry_points)
        stages |= stage_bit(entry_points.items[i]);
    return stages;
}

static spvl_binding_kind image_kind(const ir_image *image)
{
    if (image->dim == SpvDimSubpassData)
        return SPVL_BINDING_INPUT_ATTACHMENT;
    if (image->dim == SpvDimBuffer)
        return image->may_be_storage ? SPVL_BINDING_STORAGE_TEXEL_BUFFER : SPVL_BINDING_UNIFORM_TEXEL_BUFFER;
    return image->may_be_storage ? SPVL_BINDING_STORAGE_IMAGE : SPVL_BINDING_SAMPLED_IMAGE;
}

static spvl_binding_kind kind_of(const ir_module *m, const resource *r, const ir_image *image)
{
    SpvOp op = ir_op_of(m, r->element);
    if (op == SpvOpTypeSampledImage && image->dim != SpvDimBuffer)
        return SPVL_BINDING_COMBINED_IMAGE_SAMPLER;
    if (image->type)
        return image_kind(image);
    if (op == SpvOpTypeSampler)
        return SPVL_BINDING_SAMPLER;
    if (op == SpvOpTypeAccelerationStructureKHR)
        return SPVL_BINDING_ACCELERATION_STRUCTURE;
    if (ir_storage_class(r->variable) == SpvStorageClassStorageBuffer ||
        ir_find_decoration(m, r->element, SpvDecorationBufferBlock))
        return SPVL_BINDING_STORAGE_BUFFER;
    return ir_storage_class(r->variable) == SpvStorageClassUniform ? SPVL_BINDING_UNIFORM_BUFFER
                                                                   : SPVL_BINDING_OTHER;
}

/* On the variable, or on every member of its block. */
static bool is_declared(const ir_module *m, const resource *r, SpvDecoration decoration)
{
    const ir_inst *block = ir_def(m, r->element);
    bool has_all = block->op == SpvOpTypeStruct;
    for (uint32_t i = 0; has_all && i < block->count; i++)
        has_all = ir_find_member_decoration(m, block->id, i, decoration);
    return has_all || ir_find_decoration(m, r->variable->id, decoration);
}

static spvl_access access_of(const ir_module *m, const resource *r, spvl_binding_kind kind)
{
    bool is_storage = kind == SPVL_BINDING_STORAGE_BUFFER || kind == SPVL_BINDING_STORAGE_IMAGE ||
                      kind == SPVL_BINDING_STORAGE_TEXEL_BUFFER || kind == SPVL_BINDING_OTHER;
    if (!is_storage || is_declared(m, r, SpvDecorationNonWritable))
        return SPVL_ACCESS_READ_ONLY;
    return is_declared(m, r, SpvDecorationNonReadable) ? SPVL_ACCESS_WRITE_ONLY : SPVL_ACCESS_READ_WRITE;
}

static const char *dimension_of(const ir_image *image)
{
    switch (image->dim) {
    case SpvDim1D:
        return image->arrayed ? "1d-array" : "1d";
    case SpvDim3D:
        return "3d";
    case SpvDimCube:
        return image->arrayed ? "cube-array" : "cube";
    case SpvDimBuffer:
        return NULL;
    default:
        return image->arrayed ? "2d-array" : "2d";
    }
}

static const char *sample_type_of(ir_module *m, const resource *r, const ir_image *image,
                                  const image_uses *uses)
{
    const ir_inst *scalar = ir_def(m, image->sampled_type);
    if (scalar->op == SpvOpTypeInt)
        return ir_signedness(scalar) ? "sint" : "uint";
    if (uses->compares || image->is_depth)
        return "depth";
    return uses->samples && !origin_of_resource(m, r->variable->id).is_depth_copy ? "float"
                                                                                  : "unfilterable-float";
}

static void find_unfiltered(lister *l, resource_vec resources)
{
    VEC_EACH(i, &resources) {
        const resource *r = &resources.items[i];
        ir_image image = ir_image_of(l->m, r->element);
        if (!image.type)
            continue;
        image_uses uses = image_uses_of(l->m, &l->scratch, r->variable->id);
        if (strcmp(sample_type_of(l->m, r, &image, &uses), "float") != 0)
            VEC_EACH(k, &uses.uses)
                map_put(&l->m->arena, &l->unfiltered, uses.uses.items[k]->id, 1);
        arena_reset(&l->scratch);
    }
}

static const char *sampler_type_of(const lister *l, const image_uses *uses)
{
    if (uses->compares)
        return "comparison";
    VEC_EACH(i, &uses->uses)
        if (ir_op_has(uses->uses.items[i]->op, IR_OP_TAKES_SAMPLER) &&
            map_get(&l->unfiltered, uses->uses.items[i]->id))
            return "non-filtering";
    return "filtering";
}

static void describe_handle(lister *l, spvl_binding *b, const resource *r, const ir_image *image)
{
    image_uses uses = image_uses_of(l->m, &l->scratch, r->variable->id);
    b->compares = uses.compares;
    if (b->kind == SPVL_BINDING_SAMPLER)
        b->sampler_type = sampler_type_of(l, &uses);
    if (!image->type)
        return;
    b->dimension = dimension_of(image);
    b->multisampled = image->multisampled;
    b->sample_type = sample_type_of(l->m, r, image, &uses);
    const texel_format *format = texel_format_of(image->format);
    b->format = format ? format->glsl_name : NULL;
    b->webgpu_format = format ? format->webgpu_name : NULL;
}

static uint32_t descriptor_count(const ir_module *m, ir_id type)
{
    uint32_t count = 1;
    for (; ir_is_array(m, type); type = ir_member_type(m, type, 0))
        count *= ir_member_count(m, type);
    return count;
}

static spvl_binding describe(lister *l, const resource *r)
{
    ir_module *m = l->m;
    const ir_inst *element = ir_def(m, r->element);
    ir_image image =
        ir_image_of(m, element->op == SpvOpTypeSampledImage ? ir_element_type(element) : element->id);
    resource_origin origin = origin_of_resource(m, r->variable->id);
    const char *name = ir_name(m, r->variable->id);
    spvl_binding b = {
        .name = result_keep(l->result, name && *name ? name : ir_name(m, r->element)),
        .set = r->set,
        .binding = r->binding,
        .kind = kind_of(m, r, &image),
        .count = descriptor_count(m, variable_data_type(m, r->variable)),
        .stages = stages_using(l, r->variable->id),
        .has_input_binding = origin.has_binding,
        .input_set = origin.set,
        .input_binding = origin.binding,
        .input_element = origin.element,
        .has_push_constants = origin.has_push_constants,
        .was_input_attachment = origin.is_input_attachment,
        .input_attachment_index = origin.attachment_index,
    };
    b.access = access_of(m, r, b.kind);
    if (ir_is_handle(m, r->element))
        describe_handle(l, &b, r, &image);
    return b;
}

static void copy_host_changes(spvl_result *result, const host_changes *changes)
{
    arena *a = &result->arena;
    VEC_EACH(i, &changes->values) {
        host_value v = changes->values.items[i];
        VEC_PUSH(a, &result->host_values,
                 (spvl_host_value){grammar_value_name("BuiltIn", v.built_in), v.set, v.binding, v.offset});
    }
    VEC_EACH(i, &changes->frozen) {
        frozen_constant f = changes->frozen.items[i];
        spvl_frozen_constant copy = {f.id, result_keep(result, f.name), NULL, f.reason};
        copy.value = result_keep(result, f.value);
        VEC_PUSH(a, &result->frozen_constants, copy);
    }
}

void result_set_bindings(spvl_result *result, ir_module *m, const pass_settings *settings)
{
    lister l = {.result = result, .m = m, .scratch = arena_make(m->pool)};
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS])
        l.all_stages |= stage_bit(entry_point);
    result->bindings.count = result->host_values.count = result->frozen_constants.count = 0;
    wgsl_layouts layouts = {.m = m, .arena = &m->arena};
    resource_vec resources = resources_with_untyped(m, &m->arena);
    find_unfiltered(&l, resources);
    VEC_EACH(i, &resources) {
        spvl_binding b = describe(&l, &resources.items[i]);
        if (settings->is_webgpu && ir_op_of(m, resources.items[i].element) == SpvOpTypeStruct)
            b.min_size = wgsl_layout_of(&layouts, resources.items[i].element).size;
        VEC_PUSH(&result->arena, &result->bindings, b);
        arena_reset(&l.scratch);
    }
    arena_release(&l.scratch);
    copy_host_changes(result, host_changes_of(m));
}

#include "transform/derivatives.h"

typedef struct {
    SpvOp implicit, explicit_lod;
    bool has_reference, is_projective;
} sampling;

static const sampling samplings[] = {
    {SpvOpImageSampleImplicitLod, SpvOpImageSampleExplicitLod, false, false},
    {SpvOpImageSampleDrefImplicitLod, SpvOpImageSampleDrefExplicitLod, true, false},
    {SpvOpImageSampleProjImplicitLod, SpvOpImageSampleProjExplicitLod, false, true},
    {SpvOpImageSampleProjDrefImplicitLod, SpvOpImageSampleProjDrefExplicitLod, true, true},
    {SpvOpImageSparseSampleImplicitLod, SpvOpImageSparseSampleExplicitLod, false, false},
    {SpvOpImageSparseSampleDrefImplicitLod, SpvOpImageSparseSampleDrefExplicitLod, true, false},
};

static const sampling *find_sampling(const ir_inst *inst)
{
    for (size_t i = 0; i < COUNT_OF(samplings); i++)
        if (inst->op == samplings[i].implicit)
            return &samplings[i];
    return NULL;
}

bool derivatives_are_implicit(const ir_module *m, const ir_inst *inst)
{
    bool is_gather = inst->op == SpvOpImageGather || inst->op == SpvOpImageSparseGather;
    return find_sampling(inst) || inst->op == SpvOpImageQueryLod ||
           (is_gather && ir_gather_mask(inst) & SpvImageOperandsBiasMask) ||
           (inst->op == SpvOpImageSampleFootprintNV &&
            !(ir_word(inst, 4) & (SpvImageOperandsLodMask | SpvImageOperandsGradMask))) ||
           ir_glsl_has(m, inst, IR_OP_INTERPOLATION);
}

bool derivatives_require_non_uniform(ir_module *m, const pass_settings *settings, const ir_inst *inst)
{
    if (!target_may_use(m, settings, SpvCapabilitySampledImageArrayNonUniformIndexing)) {
        ir_error(m, DIAG_ILLEGAL, inst,
                 "this takes derivatives of an image that is chosen at run time among elements of a "
                 "descriptor array");
        return diag_hint(m->diag,
                         "mark the index NonUniform, or pass --allow=SampledImageArrayNonUniformIndexing");
    }
    ir_add_capability(m, SpvCapabilityShaderNonUniform);
    ir_add_capability(m, SpvCapabilitySampledImageArrayNonUniformIndexing);
    return true;
}

static uint32_t dimensions_of(const ir_module *m, ir_id sampled_image_type)
{
    SpvDim dim = ir_image_of(m, ir_element_type(ir_def(m, sampled_image_type))).dim;
    return dim == SpvDim1D ? 1 : dim == SpvDim3D || dim == SpvDimCube ? 3 : 2;
}

/* Derivatives are taken of 32 bits only. */
static ir_id as_f32(ir_builder *b, ir_id value)
{
    ir_module *m = b->m;
    ir_id type = ir_type_of(m, value);
    if (ir_width(m, type) == 32)
        return value;
    return IR_EMIT(b, SpvOpFConvert, ir_type_vector(m, ir_type_float(m, 32), ir_component_count(m, type)),
                   value);
}

static ir_id scale(ir_builder *b, ir_id value, ir_id factor)
{
    ir_id type = ir_type_of(b->m, value);
    return IR_EMIT(b, type == ir_type_of(b->m, factor) ? SpvOpFMul : SpvOpVectorTimesScalar, type, value,
                   factor);
}

/* The part of a coordinate that has derivatives: no layer, and divided where it is projective. */
static ir_id position_in_image(ir_builder *b, ir_id coordinate, uint32_t dimensions, bool is_projective)
{
    ir_module *m = b->m;
    ir_id type = ir_type_of(m, coordinate), f32 = ir_scalar_type(m, type), position = coordinate;
    if (dimensions == 1 && type != f32)
        position = ir_extract(b, coordinate, WORDS(0));
    else if (ir_member_count(m, type) > dimensions)
        position = ir_emit(b, SpvOpVectorShuffle, ir_type_vector(m, f32, dimensions),
                           (const uint32_t[]){coordinate, coordinate, 0, 1, 2}, 2 + dimensions);
    if (!is_projective)
        return position;
    ir_id divisor = ir_extract(b, coordinate, &dimensions, 1);
    return scale(b, position, IR_EMIT(b, SpvOpFDiv, f32, ir_const_f32(m, 1), divisor));
}

void derivatives_make_explicit(ir_module *m, ir_inst *sample, ir_id sampled_image_type)
{
    const sampling *kind = find_sampling(sample);
    if (!kind)
        return;
    uint32_t dimensions = dimensions_of(m, sampled_image_type);
    ir_id coordinate_type = ir_type_of(m, ir_word(sample, IR_COORDINATE));
    uint32_t given = ir_component_count(m, coordinate_type);
    if (given < dimensions + kind->is_projective)
        return;
    ir_builder b = ir_before(m, sample);
    uint32_t mask_at = kind->has_reference ? 3 : 2, mask = ir_word(sample, mask_at), rest = mask_at + 1;
    ir_id position =
        position_in_image(&b, as_f32(&b, ir_coordinate(sample)), dimensions, kind->is_projective);
    ir_id dx = IR_EMIT(&b, SpvOpDPdx, ir_type_of(m, position), position);
    ir_id dy = IR_EMIT(&b, SpvOpDPdy, ir_type_of(m, position), position);
    if (mask & SpvImageOperandsBiasMask) {
        ir_id bias = as_f32(&b, sample->ops[rest++]);
        ir_id factor = ir_emit_glsl(&b, GLSLstd450Exp2, ir_type_of(m, bias), &bias, 1);
        dx = scale(&b, dx, factor);
        dy = scale(&b, dy, factor);
    }
    u32_vec ops = {0};
    u32_vec_append(&m->arena, &ops, sample->ops, mask_at);
    u32_vec_append(&m->arena, &ops,
                   WORDS((mask & ~(uint32_t)SpvImageOperandsBiasMask) | SpvImageOperandsGradMask, dx, dy));
    for (; rest < sample->count; rest++)
        VEC_PUSH(&m->arena, &ops, sample->ops[rest]);
    ir_rewrite(m, sample, kind->explicit_lod, sample->type, ops.items, ops.count);
}

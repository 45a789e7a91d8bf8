/* Rewrites the image instructions that a translator refuses, or reads as something else.
 *
 *   a sparse read whose status is unused     the plain instruction
 *   a fetch without a level                  level 0
 *   a fetch with an offset                   the offset is added to the coordinate
 *   a gather with four offsets               four gathers
 *   a gather with a run-time or far offset   the coordinate moves by that many texels
 *   a comparison with zero gradients         level 0
 *   the layer of a sample                    rounded, where naga would truncate it
 *   an unsigned offset                       the same bits, signed
 *   a texel's coordinate                     the position is a vector of its own, whose type naga needs
 *   the size of an array of images           its unused count of layers is 0, since naga has none
 *
 * Leaves: the rest, for webgpu-check to refuse. */
#include "lower/webgpu/image_operands.h"
#include "lower/webgpu/webgpu.h"
#include "transform/dead_code.h"

enum { OFFSETS = SpvImageOperandsConstOffsetMask | SpvImageOperandsOffsetMask };

static SpvOp without_residency(uint32_t op)
{
    static const SpvOp pairs[][2] = {
        {SpvOpImageSparseSampleImplicitLod, SpvOpImageSampleImplicitLod},
        {SpvOpImageSparseSampleExplicitLod, SpvOpImageSampleExplicitLod},
        {SpvOpImageSparseSampleDrefImplicitLod, SpvOpImageSampleDrefImplicitLod},
        {SpvOpImageSparseSampleDrefExplicitLod, SpvOpImageSampleDrefExplicitLod},
        {SpvOpImageSparseFetch, SpvOpImageFetch},
        {SpvOpImageSparseGather, SpvOpImageGather},
        {SpvOpImageSparseDrefGather, SpvOpImageDrefGather},
        {SpvOpImageSparseRead, SpvOpImageRead},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        if (pairs[i][0] == op)
            return pairs[i][1];
    return SpvOpNop;
}

/* Whether anything may look at that member of the value. */
static bool is_member_used(const ir_module *m, ir_id value, uint32_t member)
{
    IR_EACH_USE(use, m, value) {
        const ir_inst *user = use->user;
        bool is_used = !ir_is_debug(m, user) && user->op != SpvOpVectorShuffle;
        if (user->op == SpvOpCompositeExtract)
            is_used = ir_extract_index(user) == member;
        uint32_t first =
            ir_use_index(use) == IR_RIGHT ? ir_component_count(m, ir_type_of(m, ir_left(user))) : 0;
        for (uint32_t i = IR_RIGHT + 1; user->op == SpvOpVectorShuffle && i < user->count; i++)
            is_used |= user->ops[i] == first + member;
        if (is_used)
            return true;
    }
    return false;
}

static ir_inst *drop_residency(ir_module *m, ir_inst *sparse)
{
    ir_builder b = ir_before(m, sparse);
    ir_id texel = ir_emit(&b, without_residency(sparse->op), ir_member_type(m, sparse->type, 1), sparse->ops,
                          sparse->count);
    ir_id status = ir_const_null(m, ir_member_type(m, sparse->type, 0));
    ir_rewrite(m, sparse, SpvOpCompositeConstruct, sparse->type, WORDS(status, texel));
    return ir_def(m, texel);
}

/* The first components of the coordinate become `part`. */
static void set_coordinate(ir_builder *b, ir_inst *inst, ir_id part)
{
    ir_module *m = b->m;
    ir_id old = ir_coordinate(inst), type = ir_type_of(m, old);
    uint32_t count = ir_component_count(m, type), given = ir_component_count(m, ir_type_of(m, part));
    if (given == 1 && count > 1)
        part = IR_EMIT(b, SpvOpCompositeInsert, type, part, old, 0);
    else if (given < count)
        part = ir_emit(b, SpvOpVectorShuffle, type,
                       (const uint32_t[]){part, old, 0, 1, given == 2 ? 4 : 2, given + 3}, 2 + count);
    ir_set_operand(m, inst, IR_COORDINATE, part);
}

static ir_id first_components(ir_builder *b, ir_id value, uint32_t count)
{
    ir_module *m = b->m;
    ir_id type = ir_type_of(m, value);
    if (ir_component_count(m, type) == count)
        return value;
    if (count == 1)
        return ir_extract(b, value, WORDS(0));
    return ir_emit(b, SpvOpVectorShuffle, ir_type_vector(m, ir_scalar_type(m, type), count),
                   (const uint32_t[]){value, value, 0, 1, 2}, 2 + count);
}

static ir_id offset_of(const ir_inst *inst)
{
    return image_operand(inst, ir_image_operands(inst) & OFFSETS, 0);
}

/* naga takes the position out of a longer coordinate in a vector type that the module must already have. */
static void separate_position(ir_module *m, ir_inst *inst, const ir_image *image)
{
    const ir_inst *old = ir_def(m, ir_coordinate(inst));
    uint32_t count = image->dim == SpvDim3D ? 3 : 2;
    bool is_separate =
        old->op == SpvOpCompositeConstruct && ir_component_count(m, ir_type_of(m, old->ops[0])) == count;
    if ((image->dim != SpvDim2D && image->dim != SpvDim3D && image->dim != SpvDimCube) || is_separate ||
        ir_component_count(m, old->type) <= count)
        return;
    ir_builder b = ir_before(m, inst);
    ir_id coordinate = first_components(&b, old->id, count);
    if (image->arrayed || image->dim == SpvDimCube) {
        ir_id layer = ir_extract(&b, old->id, &count, 1);
        coordinate = ir_construct(&b, ir_type_vector(m, ir_type_of(m, layer), 3), WORDS(coordinate, layer));
    }
    ir_set_operand(m, inst, IR_COORDINATE, coordinate);
}

static void lower_texel_access(ir_module *m, ir_inst *inst, const ir_image *image)
{
    ir_id offset = offset_of(inst);
    if (offset) {
        ir_builder b = ir_before(m, inst);
        ir_id position =
            first_components(&b, ir_coordinate(inst), ir_component_count(m, ir_type_of(m, offset)));
        set_coordinate(&b, inst, binary(&b, SpvOpIAdd, position, offset));
        drop_image_operands(m, inst, OFFSETS);
    }
    separate_position(m, inst, image);
    if (inst->op == SpvOpImageFetch && !image->multisampled && image->dim != SpvDimBuffer &&
        !image_operand(inst, SpvImageOperandsLodMask, 0))
        add_image_operand(m, inst, SpvImageOperandsLodMask, ir_const_u32(m, 0));
}

/* A gather reads level 0, so a texel there is the inverse of the image's size. */
static void move_gather(ir_module *m, ir_inst *gather, const ir_image *image)
{
    ir_builder b = ir_before(m, gather);
    ir_add_capability(m, SpvCapabilityImageQuery);
    ir_id plain = IR_EMIT(&b, SpvOpImage, image->type, ir_accessed_image(gather));
    ir_id level = ir_const_u32(m, 0);
    ir_id size = IR_EMIT(&b, SpvOpImageQuerySizeLod, ir_type_vector(m, ir_type_u32(m), 2U + image->arrayed),
                         plain, level);
    ir_id position = first_components(&b, ir_coordinate(gather), 2), type = ir_type_of(m, position);
    ir_id texels = IR_EMIT(&b, SpvOpConvertSToF, type, offset_of(gather));
    ir_id step =
        binary(&b, SpvOpFDiv, texels, IR_EMIT(&b, SpvOpConvertUToF, type, first_components(&b, size, 2)));
    set_coordinate(&b, gather, binary(&b, SpvOpFAdd, position, step));
    drop_image_operands(m, gather, OFFSETS);
}

static ir_id signed_constant(ir_module *m, ir_id constant)
{
    const ir_inst *def = ir_def(m, constant);
    ir_id type = shaped_like(m, def->type, ir_type_int(m, 32, true)), components[4];
    uint32_t bits = 0;
    if (def->op != SpvOpConstantComposite) {
        ir_const_u32_value(m, constant, &bits);
        return ir_const_bits(m, type, bits);
    }
    uint32_t count = def->count < COUNT_OF(components) ? def->count : COUNT_OF(components);
    for (uint32_t i = 0; i < count; i++)
        components[i] = signed_constant(m, def->ops[i]);
    return ir_intern(m, SpvOpConstantComposite, type, components, count);
}

/* WGSL takes a signed constant near zero. */
static void lower_sample_offset(ir_module *m, ir_inst *inst, const ir_image *image)
{
    ir_id offset = offset_of(inst);
    if (!offset)
        return;
    if (!is_near_offset(m, offset)) {
        if (ir_op_has(inst->op, IR_OP_GATHER))
            move_gather(m, inst, image);
        return;
    }
    bool is_signed = ir_signedness(ir_def(m, ir_scalar_type(m, ir_type_of(m, offset))));
    if (is_signed && image_operand(inst, SpvImageOperandsConstOffsetMask, 0))
        return;
    offset = signed_constant(m, offset);
    drop_image_operands(m, inst, OFFSETS);
    add_image_operand(m, inst, SpvImageOperandsConstOffsetMask, offset);
}

/* Each offset names the texel that a plain gather returns last. */
static void split_gather(ir_module *m, ir_inst *gather, const ir_image *image)
{
    const ir_inst *offsets = ir_def(m, image_operand(gather, SpvImageOperandsConstOffsetsMask, 0));
    drop_image_operands(m, gather, SpvImageOperandsConstOffsetsMask);
    ir_builder b = ir_before(m, gather);
    ir_id texels[4];
    for (uint32_t i = 0; i < COUNT_OF(texels); i++) {
        ir_inst *one = ir_def(m, ir_emit(&b, (SpvOp)gather->op, gather->type, gather->ops, gather->count));
        if (i < offsets->count)
            add_image_operand(m, one, SpvImageOperandsConstOffsetMask, offsets->ops[i]);
        lower_sample_offset(m, one, image);
        texels[i] = ir_extract(&b, one->id, WORDS(3));
    }
    ir_rewrite(m, gather, SpvOpCompositeConstruct, gather->type, texels, COUNT_OF(texels));
}

static void round_layer(ir_module *m, ir_inst *sample, const ir_image *image)
{
    uint32_t index = image->dim == SpvDimCube ? 3 : image->dim == SpvDim1D ? 1 : 2;
    const ir_inst *old = ir_def(m, ir_coordinate(sample));
    bool is_rounded = old->op == SpvOpCompositeInsert && ir_insert_index(old) == index &&
                      ir_is_glsl(m, ir_def(m, ir_insert_object(old)), GLSLstd450RoundEven);
    if (is_rounded || index >= ir_component_count(m, old->type))
        return;
    ir_builder b = ir_before(m, sample);
    ir_id layer = ir_extract(&b, old->id, &index, 1);
    layer = ir_emit_glsl(&b, GLSLstd450RoundEven, ir_type_of(m, layer), &layer, 1);
    ir_set_operand(m, sample, IR_COORDINATE,
                   IR_EMIT(&b, SpvOpCompositeInsert, old->type, layer, old->id, index));
}

static void lower_sample(ir_module *m, ir_inst *inst, const ir_image *image)
{
    if (image->arrayed)
        round_layer(m, inst, image);
    if (ir_op_has(inst->op, IR_OP_COMPARES_DEPTH) &&
        is_zero(m, image_operand(inst, SpvImageOperandsGradMask, 0)) &&
        is_zero(m, image_operand(inst, SpvImageOperandsGradMask, 1))) {
        add_image_operand(m, inst, SpvImageOperandsLodMask, ir_const_f32(m, 0));
        drop_image_operands(m, inst, SpvImageOperandsGradMask);
    }
    if (is_zero(m, image_operand(inst, SpvImageOperandsBiasMask, 0)))
        drop_image_operands(m, inst, SpvImageOperandsBiasMask);
    if (is_zero(m, offset_of(inst)))
        drop_image_operands(m, inst, OFFSETS);
    if (image_operand(inst, SpvImageOperandsConstOffsetsMask, 0))
        split_gather(m, inst, image);
    else
        lower_sample_offset(m, inst, image);
}

/* naga gives such a query only a width and a height, whatever its type says. */
static void lower_size_query(ir_module *m, ir_inst *query)
{
    bool is_taken_apart = true;
    IR_EACH_USE(use, m, query->id)
        is_taken_apart &= use->user->op == SpvOpCompositeExtract;
    if (is_taken_apart || is_member_used(m, query->id, 2))
        return;
    ir_builder b = ir_before(m, query);
    ir_id size = ir_emit(&b, (SpvOp)query->op, query->type, query->ops, query->count);
    ir_id parts[3] = {ir_extract(&b, size, WORDS(0))};
    parts[1] = ir_extract(&b, size, WORDS(1));
    parts[2] = ir_const_bits(m, ir_scalar_type(m, query->type), 0);
    ir_rewrite(m, query, SpvOpCompositeConstruct, query->type, parts, COUNT_OF(parts));
}

static bool is_image_operation(const ir_inst *inst)
{
    return ir_op_has(inst->op, IR_OP_TAKES_OFFSET) || is_size_query(inst);
}

static void lower_image_operations(pass_context *c)
{
    ir_module *m = c->m;
    ir_inst_vec found = ir_find_insts(m, &c->arena, is_image_operation);
    bool may_be_stored_unused = false;
    VEC_EACH(i, &found)
        may_be_stored_unused |=
            without_residency(found.items[i]->op) ||
            (is_size_query(found.items[i]) && image_of_operation(m, found.items[i]).arrayed);
    if (may_be_stored_unused)
        remove_dead_values(c);
    VEC_EACH(i, &found) {
        ir_inst *inst = found.items[i];
        if (ir_is_removed(inst))
            continue;
        if (without_residency(inst->op) && !is_member_used(m, inst->id, 0))
            inst = drop_residency(m, inst);
        ir_image image = image_of_operation(m, inst);
        if (ir_op_has(inst->op, IR_OP_TEXEL_ACCESS))
            lower_texel_access(m, inst, &image);
        else if (ir_op_has(inst->op, IR_OP_TAKES_SAMPLER) && !without_residency(inst->op))
            lower_sample(m, inst, &image);
    }
    found = ir_find_insts(m, &c->arena, is_size_query);
    VEC_EACH(i, &found)
        if (image_of_operation(m, found.items[i]).arrayed && ir_component_count(m, found.items[i]->type) == 3)
            lower_size_query(m, found.items[i]);
}

static bool applies(const pass_context *c)
{
    return is_shader(c) && ir_may_hold(c->m, SpvOpTypeImage);
}

const pass pass_image_operations = {
    {"image-operations", NULL, "rewrites the fetches, gathers and sparse reads that WGSL lacks"},
    .selection = PASS_ON_REQUEST,
    .applies = applies,
    .run = lower_image_operations,
};

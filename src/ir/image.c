#include "ir/image.h"

ir_image ir_image_of(const ir_module *m, ir_id type)
{
    const ir_inst *def = ir_def(m, type);
    if (def->op != SpvOpTypeImage)
        return (ir_image){0};
    SpvDim dim = (SpvDim)ir_image_dim(def);
    return (ir_image){
        .type = type,
        .sampled_type = ir_image_sampled_type(def),
        .dim = dim,
        .arrayed = ir_image_arrayed(def),
        .multisampled = ir_image_multisampled(def),
        .may_be_storage =
            ir_image_sampled(def) != 1 && dim != SpvDimSubpassData && dim != SpvDimTileImageDataEXT,
        .format = (SpvImageFormat)ir_image_format(def),
    };
}

uint32_t ir_format_channels(SpvImageFormat format)
{
    switch (format) {
    case SpvImageFormatR32f:
    case SpvImageFormatR16f:
    case SpvImageFormatR16:
    case SpvImageFormatR8:
    case SpvImageFormatR16Snorm:
    case SpvImageFormatR8Snorm:
    case SpvImageFormatR64i:
    case SpvImageFormatR32i:
    case SpvImageFormatR16i:
    case SpvImageFormatR8i:
    case SpvImageFormatR64ui:
    case SpvImageFormatR32ui:
    case SpvImageFormatR16ui:
    case SpvImageFormatR8ui:
        return 1;
    case SpvImageFormatRg32f:
    case SpvImageFormatRg16f:
    case SpvImageFormatRg16:
    case SpvImageFormatRg8:
    case SpvImageFormatRg16Snorm:
    case SpvImageFormatRg8Snorm:
    case SpvImageFormatRg32i:
    case SpvImageFormatRg16i:
    case SpvImageFormatRg8i:
    case SpvImageFormatRg32ui:
    case SpvImageFormatRg16ui:
    case SpvImageFormatRg8ui:
        return 2;
    case SpvImageFormatR11fG11fB10f:
        return 3;
    default:
        return 4;
    }
}

uint32_t ir_storage_image_capabilities(const ir_image *image, SpvCapability capabilities[3])
{
    uint32_t count = 0;
    if (image->dim == SpvDim1D)
        capabilities[count++] = SpvCapabilityImage1D;
    else if (image->dim == SpvDimRect)
        capabilities[count++] = SpvCapabilityImageRect;
    else if (image->dim == SpvDimBuffer)
        capabilities[count++] = SpvCapabilityImageBuffer;
    else if (image->dim == SpvDimCube && image->arrayed)
        capabilities[count++] = SpvCapabilityImageCubeArray;
    if (image->multisampled && image->may_be_storage)
        capabilities[count++] = SpvCapabilityStorageImageMultisample;
    if (image->multisampled && image->arrayed)
        capabilities[count++] = SpvCapabilityImageMSArray;
    return count;
}

uint32_t ir_image_operands(const ir_inst *inst)
{
    const grammar_entry *entry = grammar_opcode(inst->op);
    if (entry->class != GRAMMAR_CLASS_IMAGE || !entry->operand_count)
        return 0;
    uint32_t last = entry->operand_count - 1U;
    const grammar_kind *kind = grammar_kind_at(grammar_operands(entry)[last].kind);
    return kind->form == GRAMMAR_BIT_ENUM ? ir_word(inst, last) : 0;
}

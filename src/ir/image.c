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
        .is_depth = ir_image_depth(def) == 1,
        .may_be_storage =
            ir_image_sampled(def) != 1 && dim != SpvDimSubpassData && dim != SpvDimTileImageDataEXT,
        .format = (SpvImageFormat)ir_image_format(def),
    };
}

/* A format's name starts with its channels: R16f, Rg8, Rgba32ui, Rgb10A2. */
uint32_t ir_format_channels(SpvImageFormat format)
{
    const char *name = grammar_value_name("ImageFormat", format);
    if (format == SpvImageFormatR11fG11fB10f)
        return 3;
    return starts_with(name, "Rgb") || !starts_with(name, "R") ? 4 : starts_with(name, "Rg") ? 2 : 1;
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

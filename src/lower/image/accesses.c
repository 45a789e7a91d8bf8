/* Gives image reads and writes four channels and integer coordinates. */
#include "lower/image/steps.h"

bool image_make_coordinate_integer(ir_module *m, ir_inst *inst)
{
    ir_id type = ir_type_of(m, ir_coordinate(inst));
    if (ir_op_of(m, ir_scalar_type(m, type)) != SpvOpTypeFloat)
        return false;
    ir_id integer = ir_type_int(m, 32, !ir_has_capability(m, SpvCapabilityKernel));
    ir_builder b = ir_before(m, inst);
    type = ir_type_vector(m, integer, ir_component_count(m, type));
    /* The coordinate in an input attachment must stay a constant. */
    ir_id converted = ir_op_of(m, ir_coordinate(inst)) == SpvOpConstantNull
                          ? ir_const_null(m, type)
                          : IR_EMIT(&b, SpvOpConvertFToS, type, ir_coordinate(inst));
    ir_set_operand(m, inst, IR_COORDINATE, converted);
    return true;
}

static ir_id reread(ir_builder *b, const ir_inst *read, ir_id type)
{
    ir_id wide = ir_emit(b, read->op, type, read->ops, read->count);
    ir_copy_precision(b->m, read->id, wide);
    return wide;
}

static bool widen_read(ir_module *m, ir_inst *read)
{
    if (!texel_is_narrow(m, read->type))
        return false;
    ir_builder b = ir_before_like(m, read, read->id);
    ir_id texel = reread(&b, read, texel_type_for(m, read->type));
    ir_supersede(m, read, texel_first_channels(&b, texel, read->type));
    return true;
}

/* The result is a struct of the residency code and the texel. */
static bool widen_sparse_read(ir_module *m, ir_inst *read)
{
    ir_id code_type = ir_member_type(m, read->type, 0), narrow = ir_member_type(m, read->type, 1);
    if (ir_op_of(m, read->type) != SpvOpTypeStruct || !texel_is_narrow(m, narrow))
        return false;
    ir_id wide = texel_type_for(m, narrow);
    ir_builder b = ir_before_like(m, read, read->id);
    ir_id pair = reread(&b, read, ir_intern(m, SpvOpTypeStruct, 0, WORDS(code_type, wide)));
    ir_id code = IR_EMIT(&b, SpvOpCompositeExtract, code_type, pair, 0);
    ir_id texel = IR_EMIT(&b, SpvOpCompositeExtract, wide, pair, 1);
    texel = texel_first_channels(&b, texel, narrow);
    ir_rewrite(m, read, SpvOpCompositeConstruct, read->type, WORDS(code, texel));
    return true;
}

static bool widen_write(ir_module *m, const pass_settings *settings, ir_inst *write)
{
    if (ir_image_of(m, ir_type_of(m, ir_accessed_image(write))).multisampled &&
        target_avoids(settings, SpvCapabilityStorageImageMultisample)) {
        ir_error(m, DIAG_ILLEGAL, write,
                 "a write to a multisampled image needs StorageImageMultisample, which --avoid forbids");
        return diag_hint(m->diag,
                         "write to an image with one sample, such as an array with a layer for each");
    }
    if (!texel_is_narrow(m, ir_type_of(m, ir_written_texel(write))))
        return false;
    ir_builder b = ir_before_like(m, write, ir_written_texel(write));
    ir_set_operand(m, write, IR_WRITTEN_TEXEL, texel_pad(&b, ir_written_texel(write)));
    return true;
}

void image_widen_access(ir_module *m, const pass_settings *settings, ir_inst *inst)
{
    bool changed = image_make_coordinate_integer(m, inst);
    if (inst->op == SpvOpImageWrite)
        changed |= widen_write(m, settings, inst);
    else if (inst->op == SpvOpImageRead || inst->op == SpvOpImageFetch)
        changed |= widen_read(m, inst);
    else
        changed |= widen_sparse_read(m, inst);
    m->rewrites += changed;
}

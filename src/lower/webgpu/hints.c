/* Deletes the decorations and execution modes that only advise a compiler or a tool, and so change no result
 * on WebGPU. A translator refuses those that it does not know. */
#include "lower/webgpu/webgpu.h"

static bool is_hint(const ir_module *m, const ir_inst *annotation)
{
    ir_id target = ir_annotated(annotation);
    switch (ir_decoration_in(annotation)) {
    case SpvDecorationRelaxedPrecision:
    case SpvDecorationNonUniform:
    case SpvDecorationUniform:
    case SpvDecorationRestrict:
    case SpvDecorationAliased:
    case SpvDecorationCoherent: /* The barriers pass has seen these two. */
    case SpvDecorationVolatile:
    case SpvDecorationNoSignedWrap:
    case SpvDecorationNoUnsignedWrap:
    case SpvDecorationFPFastMathMode:
    case SpvDecorationUserSemantic:
    case SpvDecorationUserTypeGOOGLE:
    case SpvDecorationCounterBuffer:
    case SpvDecorationGLSLShared:
    case SpvDecorationGLSLPacked:
        return true;
    case SpvDecorationInvariant:
        return built_in_of(m, target) != SpvBuiltInPosition;
    case SpvDecorationFlat:
    case SpvDecorationNoPerspective:
    case SpvDecorationCentroid:
        return built_in_of(m, target) != SpvBuiltInMax &&
               ir_op_of(m, ir_scalar_type(m, ir_without_arrays(m, ir_pointee_of(m, target)))) != SpvOpTypeInt;
    case SpvDecorationArrayStride:
        return ir_is_pointer(m, target) && ir_addressing_model(m) == SpvAddressingModelLogical;
    case SpvDecorationNonWritable:
    case SpvDecorationNonReadable:
        return ir_op_of(m, target) == SpvOpFunctionParameter;
    default:
        return false;
    }
}

static bool has_second_source(const ir_module *m)
{
    IR_EACH(annotation, &m->sections[IR_DECORATIONS])
        if (annotation->op == SpvOpDecorate && ir_decoration_in(annotation) == SpvDecorationIndex &&
            ir_decoration_value(annotation))
            return true;
    return false;
}

/* Tests before and after the shader agree unless it discards, writes memory, or sets its depth or samples. */
static bool may_test_late(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        SpvBuiltIn built_in = global->op == SpvOpVariable ? built_in_of(m, global->id) : SpvBuiltInMax;
        bool is_storage =
            global->op == SpvOpVariable && (ir_storage_class(global) == SpvStorageClassStorageBuffer ||
                                            ir_image_of(m, ir_pointee(m, global->type)).may_be_storage);
        if (built_in == SpvBuiltInFragDepth || built_in == SpvBuiltInSampleMask ||
            (is_storage && !ir_find_decoration(m, global->id, SpvDecorationNonWritable)))
            return false;
    }
    IR_EACH_FUNCTION(function, m)
        IR_EACH_BLOCK(block, function)
            if (ir_terminator(block)->op == SpvOpKill)
                return false;
    return true;
}

static bool is_hint_mode(pass_context *c, const ir_inst *mode)
{
    switch (ir_execution_mode(mode)) {
    case SpvExecutionModeDepthGreater:
    case SpvExecutionModeDepthLess:
    case SpvExecutionModeDepthUnchanged:
        return true;
    case SpvExecutionModeEarlyFragmentTests:
        return may_test_late(c);
    default:
        return false;
    }
}

static void drop_hints(pass_context *c)
{
    ir_module *m = c->m;
    bool is_dual = ir_may_be_decorated(m, SpvDecorationIndex) && has_second_source(m);
    IR_EACH_SAFE(annotation, &m->sections[IR_DECORATIONS])
        if (is_hint(m, annotation) || (!is_dual && ir_decoration_in(annotation) == SpvDecorationIndex))
            ir_remove(m, annotation);
    IR_EACH_SAFE(mode, &m->sections[IR_EXECUTION_MODES])
        if (is_hint_mode(c, mode))
            ir_remove(m, mode);
    /* WebGPU clears Workgroup memory, and zero is the only initializer that it may have. */
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (global->op == SpvOpVariable && ir_storage_class(global) == SpvStorageClassWorkgroup &&
            ir_initializer(global))
            ir_erase_operands(m, global, IR_INITIALIZER, 1);
}

const pass pass_drop_hints = {
    {"drop-hints", NULL, "deletes the decorations and execution modes that change no result on WebGPU"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = drop_hints,
};

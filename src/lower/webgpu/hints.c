/* Two passes that delete what changes no result on WebGPU, and that a translator refuses.
 *
 *   drop-hints        decorations and execution modes that only advise a compiler or a tool
 *   drop-debug-info   debug information, which comes last so that diagnostics can still quote source lines
 *
 * Leaves: names, and OpLine inside functions. */
#include "lower/webgpu/image_operands.h"
#include "lower/webgpu/webgpu.h"
#include "transform/dead_code.h"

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

/* ---- drop-debug-info */

static bool is_refused(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == SpvOpName) /* naga looks for the types of coordinates among those without a name. */
        return ir_op_of(m, ir_annotated(inst)) == SpvOpTypeVector;
    bool is_in_block = ir_block_of(inst) && inst->list == &ir_block_of(inst)->insts;
    return inst->op == SpvOpNop || inst->op == SpvOpSourceContinued || ir_is_debug_info(m, inst) ||
           ((inst->op == SpvOpLine || inst->op == SpvOpNoLine) && !is_in_block);
}

/* naga builds integer coordinates in a vector type that must already exist. */
static void declare_coordinate_types(ir_module *m)
{
    IR_EACH_IN_CODE(inst, m)
        if (ir_op_has(inst->op, IR_OP_TEXEL_ACCESS) && image_of_operation(m, inst).dim != SpvDim1D)
            ir_type_vector(m, ir_scalar_type(m, ir_type_of(m, ir_coordinate(inst))),
                           image_of_operation(m, inst).dim == SpvDim3D ? 3 : 2);
}

static void drop_debug_info(pass_context *c)
{
    ir_module *m = c->m;

    IR_EACH_LIST(list, m)
        IR_EACH_SAFE(inst, list)
            if (is_refused(m, inst))
                ir_remove(m, inst);
    IR_EACH_SAFE(import, &m->sections[IR_IMPORTS])
        if (!ir_first_use(m, import->id) && strcmp(ir_string(import, 0), "GLSL.std.450") != 0)
            ir_remove(m, import);
    bool has_others = false;
    IR_EACH(import, &m->sections[IR_IMPORTS])
        has_others |= starts_with(ir_string(import, 0), "NonSemantic.");
    if (!has_others)
        ir_remove_extension(m, "SPV_KHR_non_semantic_info");
    sweep_dead_code(m);
    if (ir_may_hold(m, SpvOpTypeImage))
        declare_coordinate_types(m);
}

const pass pass_drop_debug_info = {
    {"drop-debug-info", NULL, "deletes the debug information that WebGPU's translators refuse"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = drop_debug_info,
};

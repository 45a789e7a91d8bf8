#include "ir/ir.h"

grammar_class ir_class(const ir_inst *inst)
{
    return (grammar_class)grammar_opcode(inst->op)->class;
}

bool ir_is_type(const ir_inst *inst)
{
    return inst->id && ir_class(inst) == GRAMMAR_CLASS_TYPE;
}

bool ir_is_constant(const ir_inst *inst)
{
    return inst->id && ir_class(inst) == GRAMMAR_CLASS_CONSTANT;
}

bool ir_is_variable(const ir_inst *inst)
{
    return inst->op == SpvOpVariable || inst->op == SpvOpUntypedVariableKHR;
}

bool ir_is_access_chain(const ir_inst *inst)
{
    return inst->op == SpvOpAccessChain || inst->op == SpvOpInBoundsAccessChain;
}

bool ir_is_ptr_access_chain(const ir_inst *inst)
{
    return inst->op == SpvOpPtrAccessChain || inst->op == SpvOpInBoundsPtrAccessChain;
}

bool ir_is_untyped_chain(const ir_inst *inst)
{
    return inst->op == SpvOpUntypedAccessChainKHR || inst->op == SpvOpUntypedInBoundsAccessChainKHR ||
           inst->op == SpvOpUntypedPtrAccessChainKHR || inst->op == SpvOpUntypedInBoundsPtrAccessChainKHR;
}

uint32_t ir_first_index(const ir_inst *inst)
{
    return ir_is_access_chain(inst) ? 1 : ir_is_ptr_access_chain(inst) ? 2 : inst->count;
}

bool ir_is_replicate(const ir_inst *inst)
{
    return inst->op == SpvOpConstantCompositeReplicateEXT ||
           inst->op == SpvOpSpecConstantCompositeReplicateEXT ||
           inst->op == SpvOpCompositeConstructReplicateEXT;
}

ir_ext_set ir_ext_set_of(const ir_module *m, const ir_inst *inst)
{
    if (!ir_is_extended(inst->op))
        return IR_SET_NONE;
    const char *name = ir_string(ir_def(m, ir_ext_import(inst)), 0);
    if (starts_with(name, "NonSemantic."))
        return starts_with(name, "NonSemantic.Shader.DebugInfo.") ? IR_SET_SHADER_DEBUG : IR_SET_NON_SEMANTIC;
    if (strcmp(name, "GLSL.std.450") == 0)
        return IR_SET_GLSL;
    if (strcmp(name, "OpenCL.std") == 0)
        return IR_SET_OPENCL;
    if (strcmp(name, "OpenCL.DebugInfo.100") == 0)
        return IR_SET_OPENCL_DEBUG;
    return strcmp(name, "DebugInfo") == 0 ? IR_SET_OLD_DEBUG : IR_SET_OTHER;
}

bool ir_is_glsl(const ir_module *m, const ir_inst *inst, enum GLSLstd450 op)
{
    return ir_word(inst, IR_EXT_OPCODE) == (uint32_t)op && ir_ext_set_of(m, inst) == IR_SET_GLSL;
}

bool ir_glsl_has(const ir_module *m, const ir_inst *inst, uint32_t properties)
{
    return inst->op == SpvOpExtInst && ir_ext_opcode(inst) < ir_glsl_property_count &&
           ir_glsl_properties[ir_ext_opcode(inst)] & properties && ir_ext_set_of(m, inst) == IR_SET_GLSL;
}

bool ir_is_debug_info(const ir_module *m, const ir_inst *inst)
{
    ir_ext_set set = ir_ext_set_of(m, inst);
    return set == IR_SET_SHADER_DEBUG || set == IR_SET_OPENCL_DEBUG || set == IR_SET_OLD_DEBUG;
}

bool ir_has_debug_info(const ir_module *m)
{
    IR_EACH(import, &m->sections[IR_IMPORTS])
        if (ir_first_use(m, import->id) && ir_is_debug_info(m, ir_first_use(m, import->id)->user))
            return true;
    return false;
}

bool ir_is_debug_op(const ir_module *m, const ir_inst *inst,
                    enum NonSemanticShaderDebugInfo100Instructions op)
{
    return ir_word(inst, IR_EXT_OPCODE) == (uint32_t)op && ir_is_debug_info(m, inst);
}

bool ir_is_debug(const ir_module *m, const ir_inst *inst)
{
    return inst->op == SpvOpLine || inst->op == SpvOpNoLine || ir_is_debug_info(m, inst);
}

bool ir_has_pointer_operand(const ir_module *m, const ir_inst *inst)
{
    IR_EACH_ID_OPERAND(i, inst)
        if (ir_is_pointer(m, ir_type_of(m, inst->ops[i])))
            return true;
    return false;
}

uint32_t ir_case_words(const ir_module *m, const ir_inst *branch)
{
    return ir_width(m, ir_type_of(m, ir_selector(branch))) > 32 ? 2 : 1;
}

ir_id ir_target_for(const ir_module *m, const ir_inst *branch, uint64_t bits)
{
    if (branch->op == SpvOpBranchConditional)
        return bits ? ir_if_true(branch) : ir_if_false(branch);
    uint32_t width = ir_width(m, ir_type_of(m, ir_selector(branch))), words = ir_case_words(m, branch);
    for (uint32_t i = IR_DEFAULT_LABEL + 1; i + words < branch->count; i += words + 1) {
        uint64_t literal = branch->ops[i] | (words == 2 ? (uint64_t)branch->ops[i + 1] << 32 : 0);
        if (!((literal ^ bits) & ir_all_ones(width)))
            return branch->ops[i + words];
    }
    return ir_default_label(branch);
}

/* Families of instructions that several passes ask about. */
#pragma once

#include "ir/operand_names.h"

grammar_class ir_class(const ir_inst *inst);
bool ir_is_type(const ir_inst *inst);
bool ir_is_constant(const ir_inst *inst); /* Specialization constants too. */

bool ir_is_variable(const ir_inst *inst);     /* Untyped ones too. */
bool ir_is_access_chain(const ir_inst *inst); /* OpAccessChain and OpInBoundsAccessChain. */
bool ir_is_ptr_access_chain(const ir_inst *inst);
bool ir_is_untyped_chain(const ir_inst *inst); /* Any of the four. */
/* Where the indices of either start in its `ops`, after any element. The count for another instruction. */
uint32_t ir_first_index(const ir_inst *inst);
bool ir_is_replicate(const ir_inst *inst); /* A composite, constant or not, of one value. */
bool ir_has_pointer_operand(const ir_module *m, const ir_inst *inst);

static inline bool ir_is_lifetime_marker(const ir_inst *inst)
{
    return inst->op == SpvOpLifetimeStart || inst->op == SpvOpLifetimeStop;
}

static inline bool ir_is_local_variable(const ir_inst *inst)
{
    return inst->op == SpvOpVariable && ir_function_of(inst);
}

static inline bool ir_is_spec_scalar(const ir_inst *inst)
{
    return inst->op == SpvOpSpecConstant || inst->op == SpvOpSpecConstantTrue ||
           inst->op == SpvOpSpecConstantFalse;
}

static inline bool ir_is_compare_exchange(const ir_inst *inst)
{
    return inst->op == SpvOpAtomicCompareExchange || inst->op == SpvOpAtomicCompareExchangeWeak;
}

static inline bool ir_is_signed_extreme(const ir_inst *inst)
{
    return inst->op == SpvOpAtomicSMin || inst->op == SpvOpAtomicSMax;
}

static inline bool ir_is_unsigned_extreme(const ir_inst *inst)
{
    return inst->op == SpvOpAtomicUMin || inst->op == SpvOpAtomicUMax;
}

static inline bool ir_is_return(const ir_inst *inst)
{
    return inst->op == SpvOpReturn || inst->op == SpvOpReturnValue;
}

static inline bool ir_is_extended(uint32_t op)
{
    return op == SpvOpExtInst || op == SpvOpExtInstWithForwardRefsKHR;
}

typedef enum {
    IR_SET_NONE, /* Not an extended instruction. */
    IR_SET_GLSL,
    IR_SET_OPENCL,
    IR_SET_SHADER_DEBUG, /* NonSemantic.Shader.DebugInfo, of any version. */
    IR_SET_OPENCL_DEBUG, /* OpenCL.DebugInfo.100, which numbers its instructions as the above does. */
    IR_SET_OLD_DEBUG,    /* DebugInfo. */
    IR_SET_NON_SEMANTIC, /* Any other, such as DebugPrintf. */
    IR_SET_OTHER,
} ir_ext_set;

/* In an extended instruction ops[0] is the set, ops[1] the number, and the arguments start at ops[2]. */
ir_ext_set ir_ext_set_of(const ir_module *m, const ir_inst *inst);
bool ir_is_glsl(const ir_module *m, const ir_inst *inst, enum GLSLstd450 op);
/* Whether it is an instruction of GLSL.std.450 with any of the properties. */
bool ir_glsl_has(const ir_module *m, const ir_inst *inst, uint32_t properties);
/* Of one of the three debug information sets. */
bool ir_is_debug_info(const ir_module *m, const ir_inst *inst);
bool ir_is_debug_op(const ir_module *m, const ir_inst *inst,
                    enum NonSemanticShaderDebugInfo100Instructions op);
bool ir_has_debug_info(const ir_module *m);
/* OpLine, OpNoLine or debug information. */
bool ir_is_debug(const ir_module *m, const ir_inst *inst);

/* How many words each literal of an OpSwitch takes. */
uint32_t ir_case_words(const ir_module *m, const ir_inst *branch);
/* The label that a conditional branch or a switch goes to when its condition or selector has these bits. */
ir_id ir_target_for(const ir_module *m, const ir_inst *branch, uint64_t bits);

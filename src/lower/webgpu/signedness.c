/* Makes the types of an integer instruction say what it does. In SPIR-V the opcode decides whether a number
 * is signed. In WGSL the type does, and naga goes by the type without a word.
 *
 *   Before:  %q = OpSDiv %uint %a %b      After:  %s = OpSDiv %int (OpBitcast %int %a) (OpBitcast %int %b)
 *                                                 %q = OpBitcast %uint %s */
#include "lower/webgpu/webgpu.h"

typedef enum { ANY, SIGNED, UNSIGNED, AS_RESULT } sign;

typedef struct {
    sign result, operands;
    uint32_t count; /* How many operands that is for, from the first. 0 for all. */
} rule;

static rule core_rule(SpvOp op)
{
    switch (op) {
    case SpvOpSDiv:
    case SpvOpSRem:
    case SpvOpSNegate:
    case SpvOpConvertSToF:
    case SpvOpConvertFToS:
        return (rule){SIGNED, SIGNED, 0};
    case SpvOpShiftRightArithmetic:
    case SpvOpBitFieldSExtract:
        return (rule){SIGNED, SIGNED, 1};
    case SpvOpShiftRightLogical:
    case SpvOpBitFieldUExtract:
    case SpvOpConvertUToF:
        return (rule){UNSIGNED, UNSIGNED, 1};
    case SpvOpShiftLeftLogical:
    case SpvOpBitCount:
        return (rule){ANY, AS_RESULT, 1};
    default:
        return (rule){0};
    }
}

static rule glsl_rule(uint32_t op)
{
    switch (op) {
    case GLSLstd450SAbs:
    case GLSLstd450SSign:
    case GLSLstd450SMin:
    case GLSLstd450SMax:
    case GLSLstd450SClamp:
    case GLSLstd450FindSMsb:
    case GLSLstd450Ldexp:
        return (rule){SIGNED, SIGNED, 0};
    case GLSLstd450UMin:
    case GLSLstd450UMax:
    case GLSLstd450UClamp:
    case GLSLstd450FindUMsb:
    case GLSLstd450PackSnorm4x8:
    case GLSLstd450PackUnorm4x8:
    case GLSLstd450PackSnorm2x16:
    case GLSLstd450PackUnorm2x16:
    case GLSLstd450PackHalf2x16:
    case GLSLstd450UnpackSnorm4x8:
    case GLSLstd450UnpackUnorm4x8:
    case GLSLstd450UnpackSnorm2x16:
    case GLSLstd450UnpackUnorm2x16:
    case GLSLstd450UnpackHalf2x16:
        return (rule){UNSIGNED, UNSIGNED, 0};
    case GLSLstd450FindILsb:
        return (rule){ANY, AS_RESULT, 0};
    default:
        return (rule){0};
    }
}

/* Any type but 32-bit integers stays. */
static ir_id with_sign(ir_module *m, ir_id type, sign wanted)
{
    const ir_inst *scalar = ir_def(m, ir_scalar_type(m, type));
    if (wanted == ANY || scalar->op != SpvOpTypeInt || ir_bit_width(scalar) != 32 ||
        ir_signedness(scalar) == (wanted == SIGNED))
        return type;
    return shaped_like(m, type, ir_type_int(m, 32, wanted == SIGNED));
}

static bool match_signs(ir_module *m, ir_inst *inst)
{
    bool is_glsl = inst->op == SpvOpExtInst && ir_ext_set_of(m, inst) == IR_SET_GLSL;
    rule r = is_glsl ? glsl_rule(ir_ext_opcode(inst)) : core_rule((SpvOp)inst->op);
    if (r.operands == ANY)
        return false;
    if (r.operands == AS_RESULT)
        r.operands = ir_word(ir_def(m, ir_scalar_type(m, inst->type)), IR_SIGNEDNESS) ? SIGNED : UNSIGNED;
    uint64_t edits = m->edits;
    ir_builder b = ir_before(m, inst);
    for (uint32_t i = is_glsl ? IR_EXT_ARGUMENT : 0; i < (r.count ? r.count : inst->count); i++) {
        ir_id cast = as_type(&b, inst->ops[i], with_sign(m, ir_type_of(m, inst->ops[i]), r.operands));
        if (cast != inst->ops[i])
            ir_set_operand(m, inst, i, cast);
    }
    ir_id type = with_sign(m, inst->type, r.result);
    if (type != inst->type) {
        ir_id result = ir_emit(&b, (SpvOp)inst->op, type, inst->ops, inst->count);
        ir_undecorate(m, inst->id, SpvDecorationNoSignedWrap);
        ir_rewrite(m, inst, SpvOpBitcast, inst->type, &result, 1);
    }
    return m->edits != edits;
}

const pass pass_signedness = {
    {"signedness", NULL, "casts integers to the signedness that their instructions give them"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .rewrite = match_signs,
};

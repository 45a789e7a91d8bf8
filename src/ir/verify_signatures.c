/* What kind of thing each operand must be, for the instructions that passes read.
 *
 * A signature has a letter for the result type, then one for each operand word. The last letter also stands
 * for all further ids, and a literal's letter is not read. `describe` says what each letter means. */
#include "ir/verifier.h"

#include "ir/ir.h"

typedef char signature[8];

/* clang-format off */
static const signature core[] = {
    [SpvOpUndef] = "v.", [SpvOpLine] = ".$.", [SpvOpSizeOf] = "Iv",
    [SpvOpConstantTrue] = "B.", [SpvOpConstantFalse] = "B.", [SpvOpConstant] = "N.",
    [SpvOpSpecConstantTrue] = "B.", [SpvOpSpecConstantFalse] = "B.", [SpvOpSpecConstant] = "N.",
    [SpvOpConstantComposite] = "vc", [SpvOpSpecConstantComposite] = "vc",
    [SpvOpConstantNull] = "v.", [SpvOpConstantSampler] = "S.",
    [SpvOpFunctionParameter] = "v.", [SpvOpFunctionCall] = ".(v",

    [SpvOpVariable] = "P.v", [SpvOpImageTexelPointer] = "PPxI",
    [SpvOpLoad] = "vpI", [SpvOpStore] = ".pvI", [SpvOpCopyMemory] = ".ppI", [SpvOpCopyMemorySized] = ".ppI",
    [SpvOpAccessChain] = "PPI", [SpvOpInBoundsAccessChain] = "PPI",
    [SpvOpPtrAccessChain] = "PPI", [SpvOpInBoundsPtrAccessChain] = "PPI",
    [SpvOpArrayLength] = "IP.", [SpvOpGenericPtrMemSemantics] = "Ip",
    [SpvOpPtrEqual] = "Bp", [SpvOpPtrNotEqual] = "Bp", [SpvOpPtrDiff] = "Ip",
    [SpvOpLifetimeStart] = ".p.", [SpvOpLifetimeStop] = ".p.",

    [SpvOpVectorExtractDynamic] = "vVI", [SpvOpVectorInsertDynamic] = "V=vI", [SpvOpVectorShuffle] = "VV",
    [SpvOpCompositeConstruct] = "vv", [SpvOpCompositeExtract] = "vv", [SpvOpCompositeInsert] = "vv=",
    [SpvOpCopyObject] = "v=", [SpvOpCopyLogical] = "vv", [SpvOpTranspose] = "MM",

    [SpvOpSampledImage] = "GgS", [SpvOpImage] = "gG",
    [SpvOpImageSampleImplicitLod] = "xGxv", [SpvOpImageSampleExplicitLod] = "xGxv",
    [SpvOpImageSampleDrefImplicitLod] = "xGxv", [SpvOpImageSampleDrefExplicitLod] = "xGxv",
    [SpvOpImageSampleProjImplicitLod] = "xGxv", [SpvOpImageSampleProjExplicitLod] = "xGxv",
    [SpvOpImageSampleProjDrefImplicitLod] = "xGxv", [SpvOpImageSampleProjDrefExplicitLod] = "xGxv",
    [SpvOpImageGather] = "xGxv", [SpvOpImageDrefGather] = "xGxv", [SpvOpImageQueryLod] = "xGx",
    [SpvOpImageFetch] = "xgxv", [SpvOpImageRead] = "xgxv", [SpvOpImageWrite] = ".gxxv",
    [SpvOpImageQueryFormat] = "xg", [SpvOpImageQueryOrder] = "xg", [SpvOpImageQuerySizeLod] = "xgI",
    [SpvOpImageQuerySize] = "xg", [SpvOpImageQueryLevels] = "xg", [SpvOpImageQuerySamples] = "xg",
    [SpvOpImageSparseSampleImplicitLod] = "2Gxv", [SpvOpImageSparseSampleExplicitLod] = "2Gxv",
    [SpvOpImageSparseSampleDrefImplicitLod] = "2Gxv", [SpvOpImageSparseSampleDrefExplicitLod] = "2Gxv",
    [SpvOpImageSparseGather] = "2Gxv", [SpvOpImageSparseDrefGather] = "2Gxv",
    [SpvOpImageSparseFetch] = "2gxv", [SpvOpImageSparseRead] = "2gxv", [SpvOpImageSparseTexelsResident] = "BI",

    [SpvOpConvertFToU] = "if", [SpvOpConvertFToS] = "if", [SpvOpConvertSToF] = "fi", [SpvOpConvertUToF] = "fi",
    [SpvOpUConvert] = "ii", [SpvOpSConvert] = "ii", [SpvOpFConvert] = "ff", [SpvOpQuantizeToF16] = "f=",
    [SpvOpSatConvertSToU] = "ii", [SpvOpSatConvertUToS] = "ii", [SpvOpBitcast] = "vv",
    [SpvOpConvertPtrToU] = "iv", [SpvOpConvertUToPtr] = "vx",
    [SpvOpPtrCastToGeneric] = "pp", [SpvOpGenericCastToPtr] = "pp", [SpvOpGenericCastToPtrExplicit] = "pp",

    [SpvOpSNegate] = "i=", [SpvOpIAdd] = "i=", [SpvOpISub] = "i=", [SpvOpIMul] = "i=", [SpvOpUDiv] = "i=",
    [SpvOpSDiv] = "i=", [SpvOpUMod] = "i=", [SpvOpSRem] = "i=", [SpvOpSMod] = "i=",
    [SpvOpFNegate] = "f=", [SpvOpFAdd] = "f=", [SpvOpFSub] = "f=", [SpvOpFMul] = "f=", [SpvOpFDiv] = "f=",
    [SpvOpFRem] = "f=", [SpvOpFMod] = "f=",
    [SpvOpVectorTimesScalar] = "V=N", [SpvOpMatrixTimesScalar] = "v=N", [SpvOpVectorTimesMatrix] = "VVM",
    [SpvOpMatrixTimesVector] = "VMV", [SpvOpMatrixTimesMatrix] = "MM", [SpvOpOuterProduct] = "MV",
    [SpvOpDot] = "NV1", [SpvOpIAddCarry] = "2x1", [SpvOpISubBorrow] = "2x1",
    [SpvOpUMulExtended] = "2x1", [SpvOpSMulExtended] = "2x1",

    [SpvOpAny] = "BV", [SpvOpAll] = "BV", [SpvOpSelect] = "vv=",
    [SpvOpIsNan] = "bf", [SpvOpIsInf] = "bf", [SpvOpIsFinite] = "bf", [SpvOpIsNormal] = "bf",
    [SpvOpSignBitSet] = "bf", [SpvOpLessOrGreater] = "bf1", [SpvOpOrdered] = "bf1", [SpvOpUnordered] = "bf1",
    [SpvOpLogicalEqual] = "b=", [SpvOpLogicalNotEqual] = "b=", [SpvOpLogicalOr] = "b=",
    [SpvOpLogicalAnd] = "b=", [SpvOpLogicalNot] = "b=",
    [SpvOpIEqual] = "bi1", [SpvOpINotEqual] = "bi1",
    [SpvOpUGreaterThan] = "bi1", [SpvOpSGreaterThan] = "bi1", [SpvOpULessThan] = "bi1", [SpvOpSLessThan] = "bi1",
    [SpvOpUGreaterThanEqual] = "bi1", [SpvOpSGreaterThanEqual] = "bi1",
    [SpvOpULessThanEqual] = "bi1", [SpvOpSLessThanEqual] = "bi1",
    [SpvOpFOrdEqual] = "bf1", [SpvOpFUnordEqual] = "bf1", [SpvOpFOrdNotEqual] = "bf1",
    [SpvOpFUnordNotEqual] = "bf1", [SpvOpFOrdLessThan] = "bf1", [SpvOpFUnordLessThan] = "bf1",
    [SpvOpFOrdGreaterThan] = "bf1", [SpvOpFUnordGreaterThan] = "bf1", [SpvOpFOrdLessThanEqual] = "bf1",
    [SpvOpFUnordLessThanEqual] = "bf1", [SpvOpFOrdGreaterThanEqual] = "bf1",
    [SpvOpFUnordGreaterThanEqual] = "bf1",

    [SpvOpShiftRightLogical] = "i=i", [SpvOpShiftRightArithmetic] = "i=i", [SpvOpShiftLeftLogical] = "i=i",
    [SpvOpBitwiseOr] = "i=", [SpvOpBitwiseXor] = "i=", [SpvOpBitwiseAnd] = "i=", [SpvOpNot] = "i=",
    [SpvOpBitFieldInsert] = "i==I", [SpvOpBitFieldSExtract] = "i=I", [SpvOpBitFieldUExtract] = "i=I",
    [SpvOpBitReverse] = "i=", [SpvOpBitCount] = "ii",

    [SpvOpDPdx] = "f=", [SpvOpDPdy] = "f=", [SpvOpFwidth] = "f=",
    [SpvOpDPdxFine] = "f=", [SpvOpDPdyFine] = "f=", [SpvOpFwidthFine] = "f=",
    [SpvOpDPdxCoarse] = "f=", [SpvOpDPdyCoarse] = "f=", [SpvOpFwidthCoarse] = "f=",

    [SpvOpControlBarrier] = ".I", [SpvOpMemoryBarrier] = ".I",
    [SpvOpAtomicLoad] = "xpI", [SpvOpAtomicStore] = ".pIIx", [SpvOpAtomicExchange] = "xpII=",
    [SpvOpAtomicCompareExchange] = "xpIII=", [SpvOpAtomicCompareExchangeWeak] = "xpIII=",
    [SpvOpAtomicIIncrement] = "xpI", [SpvOpAtomicIDecrement] = "xpI",
    [SpvOpAtomicIAdd] = "xpII=", [SpvOpAtomicISub] = "xpII=", [SpvOpAtomicSMin] = "xpII=",
    [SpvOpAtomicUMin] = "xpII=", [SpvOpAtomicSMax] = "xpII=", [SpvOpAtomicUMax] = "xpII=",
    [SpvOpAtomicAnd] = "xpII=", [SpvOpAtomicOr] = "xpII=", [SpvOpAtomicXor] = "xpII=",
    [SpvOpAtomicFlagTestAndSet] = "BpI", [SpvOpAtomicFlagClear] = ".pI",

    [SpvOpPhi] = "v.", [SpvOpLoopMerge] = ".:", [SpvOpSelectionMerge] = ".:", [SpvOpBranch] = ".:",
    [SpvOpBranchConditional] = ".B:", [SpvOpSwitch] = ".I:", [SpvOpReturnValue] = ".v",
};

static const signature glsl[] = {
    [GLSLstd450Round] = "f=", [GLSLstd450RoundEven] = "f=", [GLSLstd450Trunc] = "f=", [GLSLstd450FAbs] = "f=",
    [GLSLstd450SAbs] = "i=", [GLSLstd450FSign] = "f=", [GLSLstd450SSign] = "i=", [GLSLstd450Floor] = "f=",
    [GLSLstd450Ceil] = "f=", [GLSLstd450Fract] = "f=", [GLSLstd450Radians] = "f=", [GLSLstd450Degrees] = "f=",
    [GLSLstd450Sin] = "f=", [GLSLstd450Cos] = "f=", [GLSLstd450Tan] = "f=", [GLSLstd450Asin] = "f=",
    [GLSLstd450Acos] = "f=", [GLSLstd450Atan] = "f=", [GLSLstd450Sinh] = "f=", [GLSLstd450Cosh] = "f=",
    [GLSLstd450Tanh] = "f=", [GLSLstd450Asinh] = "f=", [GLSLstd450Acosh] = "f=", [GLSLstd450Atanh] = "f=",
    [GLSLstd450Atan2] = "f=", [GLSLstd450Pow] = "f=", [GLSLstd450Exp] = "f=", [GLSLstd450Log] = "f=",
    [GLSLstd450Exp2] = "f=", [GLSLstd450Log2] = "f=", [GLSLstd450Sqrt] = "f=", [GLSLstd450InverseSqrt] = "f=",
    [GLSLstd450Determinant] = "NM", [GLSLstd450MatrixInverse] = "M=",
    [GLSLstd450Modf] = "f=p", [GLSLstd450ModfStruct] = "2x", [GLSLstd450Frexp] = "f=p",
    [GLSLstd450FrexpStruct] = "2x", [GLSLstd450Ldexp] = "f=i",
    [GLSLstd450FMin] = "f=", [GLSLstd450UMin] = "i=", [GLSLstd450SMin] = "i=", [GLSLstd450NMin] = "f=",
    [GLSLstd450FMax] = "f=", [GLSLstd450UMax] = "i=", [GLSLstd450SMax] = "i=", [GLSLstd450NMax] = "f=",
    [GLSLstd450FClamp] = "f=", [GLSLstd450UClamp] = "i=", [GLSLstd450SClamp] = "i=", [GLSLstd450NClamp] = "f=",
    [GLSLstd450FMix] = "f=", [GLSLstd450Step] = "f=", [GLSLstd450SmoothStep] = "f=", [GLSLstd450Fma] = "f=",
    [GLSLstd450PackSnorm4x8] = "IV", [GLSLstd450PackUnorm4x8] = "IV", [GLSLstd450PackSnorm2x16] = "IV",
    [GLSLstd450PackUnorm2x16] = "IV", [GLSLstd450PackHalf2x16] = "IV", [GLSLstd450PackDouble2x32] = "NV",
    [GLSLstd450UnpackSnorm4x8] = "VI", [GLSLstd450UnpackUnorm4x8] = "VI", [GLSLstd450UnpackSnorm2x16] = "VI",
    [GLSLstd450UnpackUnorm2x16] = "VI", [GLSLstd450UnpackHalf2x16] = "VI", [GLSLstd450UnpackDouble2x32] = "VN",
    [GLSLstd450Length] = "Nx", [GLSLstd450Distance] = "Nx1", [GLSLstd450Cross] = "f=",
    [GLSLstd450Normalize] = "f=", [GLSLstd450FaceForward] = "f=", [GLSLstd450Reflect] = "f=",
    [GLSLstd450Refract] = "f==N",
    [GLSLstd450FindILsb] = "ii", [GLSLstd450FindSMsb] = "ii", [GLSLstd450FindUMsb] = "ii",
    /* HLSL front ends interpolate a loaded value, where it should be a pointer. */
    [GLSLstd450InterpolateAtCentroid] = "fv", [GLSLstd450InterpolateAtSample] = "fvI",
    [GLSLstd450InterpolateAtOffset] = "fvV",
};
/* clang-format on */

static const char *signature_of(uint32_t op)
{
    if (op < COUNT_OF(core) && core[op][0])
        return core[op];
    if (ir_op_has(op, IR_OP_SUBGROUP))
        return "vIv";
    switch (op) {
    case SpvOpUntypedVariableKHR:
        return "p.tv";
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
    case SpvOpUntypedPtrAccessChainKHR:
    case SpvOpUntypedInBoundsPtrAccessChainKHR:
        return "ptpI";
    case SpvOpUntypedArrayLengthKHR:
        return "Itp.";
    case SpvOpConstantCompositeReplicateEXT:
    case SpvOpSpecConstantCompositeReplicateEXT:
        return "vc";
    case SpvOpCompositeConstructReplicateEXT:
        return "vv";
    case SpvOpAtomicFAddEXT:
    case SpvOpAtomicFMinEXT:
    case SpvOpAtomicFMaxEXT:
        return "xpII=";
    case SpvOpCooperativeVectorLoadNV:
        return "CpI";
    case SpvOpCooperativeVectorStoreNV:
        return ".pICI";
    case SpvOpCooperativeVectorMatrixMulNV:
        return "CCIpIIIIIBI";
    case SpvOpCooperativeVectorMatrixMulAddNV:
        return "CCIpIIpIIIIIBI";
    case SpvOpCooperativeVectorOuterProductAccumulateNV:
        return ".pICCI";
    case SpvOpCooperativeVectorReduceSumAccumulateNV:
        return ".pIC";
    case SpvOpEmitMeshTasksEXT:
        return ".IIIp";
    default:
        return NULL;
    }
}

static const char *describe(char letter)
{
    static const char *const meanings[] = {
        ['v'] = "a value",
        ['c'] = "a constant",
        ['='] = "of the result's type",
        ['1'] = "of the first operand's type",
        ['i'] = "an integer, or as many as the result has components",
        ['f'] = "a float, or as many as the result has components",
        ['b'] = "a Boolean, or as many as the operands have components",
        ['x'] = "a number or a vector of numbers",
        ['I'] = "one integer",
        ['N'] = "one number",
        ['B'] = "one Boolean",
        ['V'] = "a vector",
        ['C'] = "a cooperative vector of numbers",
        ['M'] = "a matrix",
        ['2'] = "a struct of two members",
        ['p'] = "a pointer",
        ['P'] = "a typed pointer",
        ['g'] = "an image",
        ['G'] = "a sampled image",
        ['S'] = "a sampler",
        ['t'] = "a type",
        [':'] = "a label",
        ['('] = "a function",
        ['$'] = "an OpString",
    };
    return meanings[(int)letter];
}

static bool type_fits(const verifier *v, const operation *o, char letter, ir_id type)
{
    const type_facts *t = facts_of(v, type), *result = facts_of(v, o->inst->type);
    bool is_numeric = t->scalar == SpvOpTypeInt || t->scalar == SpvOpTypeFloat;
    switch (letter) {
    case '.':
        return true;
    case '=':
        return are_alike(v, type, o->inst->type);
    case '1':
        return are_alike(v, type, ir_type_of(v->m, o->ops[IR_LEFT]));
    case 'i':
        return t->scalar == SpvOpTypeInt && have_same_lanes(t, result);
    case 'f':
        return t->scalar == SpvOpTypeFloat && have_same_lanes(t, result);
    case 'b':
        return t->scalar == SpvOpTypeBool;
    case 'x':
        return is_numeric;
    case 'I':
        return t->op == SpvOpTypeInt;
    case 'N':
        return is_numeric && is_scalar(t);
    case 'B':
        return t->op == SpvOpTypeBool;
    case 'V':
        return t->op == SpvOpTypeVector || t->op == SpvOpTypeCooperativeVectorNV;
    case 'C':
        return t->op == SpvOpTypeCooperativeVectorNV && is_numeric;
    case 'M':
        return t->op == SpvOpTypeMatrix;
    case '2':
        return t->op == SpvOpTypeStruct && ir_def(v->m, type)->count == 2;
    case 'p':
        return t->op == SpvOpTypePointer || t->op == SpvOpTypeUntypedPointerKHR;
    case 'P':
        return t->op == SpvOpTypePointer;
    case 'g':
        return t->op == SpvOpTypeImage;
    case 'G':
        return t->op == SpvOpTypeSampledImage;
    case 'S':
        return t->op == SpvOpTypeSampler;
    default:
        return is_data(t);
    }
}

static bool operand_fits(const verifier *v, const operation *o, char letter, ir_id id)
{
    const ir_inst *def = ir_def(v->m, id);
    if (letter == '=' && def->type == o->inst->type && def->op != SpvOpFunction) /* Most operands. */
        return true;
    switch (letter) {
    case '.':
        return true;
    case 't':
        return is_data(facts_of(v, id));
    case ':':
        return def->op == SpvOpLabel;
    case '(':
        return def->op == SpvOpFunction;
    case '$':
        return def->op == SpvOpString;
    case 'c':
        return def->type && (ir_is_constant(def) || def->op == SpvOpUndef || ir_is_variable(def));
    default:
        return def->op != SpvOpFunction && type_fits(v, o, letter, def->type);
    }
}

static bool verify_letters(verifier *v, const operation *o, const char *letters)
{
    const ir_inst *inst = o->inst;
    if (inst->type && !type_fits(v, o, *letters, inst->type))
        return MALFORMED(v, inst, "the result must be %s", describe(*letters));
    for (uint32_t i = 0; i < o->count; i++) {
        letters += letters[1] != 0;
        if (ir_is_id(inst, o->first + i) && !operand_fits(v, o, *letters, o->ops[i]))
            return MALFORMED(v, inst, "the operand %s must be %s", ir_id_text(v->m, o->ops[i]),
                             describe(*letters));
    }
    return true;
}

bool verify_signature(verifier *v, const operation *o)
{
    const char *letters = signature_of(o->op);
    return !letters || verify_letters(v, o, letters);
}

static bool verify_output_pointer(verifier *v, const operation *o)
{
    ir_id pointee = ir_pointee_of(v->m, o->ops[1]);
    return !pointee || type_fits(v, o, o->op == GLSLstd450Modf ? '=' : 'i', pointee) ||
           MALFORMED(v, o->inst, "the pointer's type does not go with the result's");
}

bool verify_extended(verifier *v, const ir_inst *inst)
{
    operation o = {inst, ir_ext_opcode(inst), 2, inst->ops + IR_EXT_ARGUMENT, inst->count - 2U};
    ir_ext_set set = ir_ext_set_of(v->m, inst);
    if (set != IR_SET_GLSL && set != IR_SET_OPENCL) {
        bool is_void = facts_of(v, inst->type)->op == SpvOpTypeVoid;
        return is_void || !ir_is_debug_info(v->m, inst) || MALFORMED(v, inst, "the result type must be void");
    }
    if (!ir_block_of(inst) || inst->list != &ir_block_of(inst)->insts)
        return MALFORMED(v, inst, "the instruction stands outside a block");
    if (set == IR_SET_OPENCL || o.op >= COUNT_OF(glsl) || !glsl[o.op][0])
        return verify_letters(v, &o, ".v");
    bool has_output = o.op == GLSLstd450Modf || o.op == GLSLstd450Frexp;
    return verify_letters(v, &o, glsl[o.op]) && (!has_output || verify_output_pointer(v, &o));
}

/* The functions of GLSL.std.450 that take a vector as a whole, by their definitions there. */
#include "lower/long_vectors/steps.h"

static ir_id emit(lowering *c, SpvOp op, ir_id type, ir_id a, ir_id b)
{
    ir_id value = lv_binary(c, op, type, a, b);
    ir_copy_decoration(c->m, c->inst->id, value, SpvDecorationNoContraction);
    return value;
}

static ir_id apply(lowering *c, SpvOp op, ir_id a, ir_id b)
{
    return emit(c, op, ir_type_of(c->m, a), a, b);
}

static ir_id dot(lowering *c, ir_id a, ir_id b)
{
    return emit(c, SpvOpDot, ir_scalar_type(c->m, ir_type_of(c->m, a)), a, b);
}

static ir_id square_root(lowering *c, ir_id x)
{
    return LV_GLSL(c, GLSLstd450Sqrt, ir_type_of(c->m, x), x);
}

static ir_id is_negative(lowering *c, ir_id x)
{
    return lv_binary(c, SpvOpFOrdLessThan, c->boolean, x, ir_const_null(c->m, ir_type_of(c->m, x)));
}

static ir_id one_of(lowering *c, ir_id type)
{
    uint32_t width = ir_width(c->m, type);
    return ir_const_bits(c->m, type, width == 16 ? 0x3c00 : width == 32 ? 0x3f800000 : (uint64_t)0x3ff << 52);
}

static ir_id one_minus(lowering *c, ir_id x)
{
    return apply(c, SpvOpFSub, one_of(c, ir_type_of(c->m, x)), x);
}

static ir_id choose(lowering *c, ir_id condition, ir_id a, ir_id b)
{
    return IR_EMIT(&c->b, SpvOpSelect, ir_type_of(c->m, a), condition, a, b);
}

static ir_id refract(lowering *c, ir_id incident, ir_id normal, ir_id ratio)
{
    ir_id cosine = dot(c, normal, incident);
    if (ir_type_of(c->m, ratio) != ir_type_of(c->m, cosine))
        ratio = lv_unary(c, SpvOpFConvert, ir_type_of(c->m, cosine), ratio);
    ir_id sine_squared = one_minus(c, apply(c, SpvOpFMul, cosine, cosine));
    ir_id k = one_minus(c, apply(c, SpvOpFMul, apply(c, SpvOpFMul, ratio, ratio), sine_squared));
    ir_id root = square_root(c, k);
    ir_id along_normal = apply(c, SpvOpFAdd, apply(c, SpvOpFMul, ratio, cosine), root);
    ir_id bent = apply(c, SpvOpVectorTimesScalar, incident, ratio);
    bent = apply(c, SpvOpFSub, bent, apply(c, SpvOpVectorTimesScalar, normal, along_normal));
    ir_id is_reflected = is_negative(c, k);
    return choose(c, is_reflected, ir_const_null(c->m, c->inst->type), bent);
}

/* 0 for any other function. */
static ir_id expand(lowering *c, const ir_id *arguments)
{
    ir_id x = arguments[0];
    switch (ir_ext_opcode(c->inst)) {
    case GLSLstd450Length:
        return square_root(c, dot(c, x, x));
    case GLSLstd450Distance:
        x = apply(c, SpvOpFSub, x, arguments[1]);
        return square_root(c, dot(c, x, x));
    case GLSLstd450Normalize: {
        ir_id square = dot(c, x, x);
        return apply(c, SpvOpVectorTimesScalar, x,
                     LV_GLSL(c, GLSLstd450InverseSqrt, ir_type_of(c->m, square), square));
    }
    case GLSLstd450FaceForward: {
        ir_id faces = is_negative(c, dot(c, arguments[2], arguments[1]));
        return choose(c, faces, x, lv_unary(c, SpvOpFNegate, c->inst->type, x));
    }
    case GLSLstd450Reflect: {
        ir_id cosine = dot(c, arguments[1], x);
        ir_id twice = apply(c, SpvOpFAdd, cosine, cosine);
        return apply(c, SpvOpFSub, x, apply(c, SpvOpVectorTimesScalar, arguments[1], twice));
    }
    case GLSLstd450Refract:
        return refract(c, x, arguments[1], arguments[2]);
    default:
        return 0;
    }
}

void expand_geometry(lowering *c)
{
    ir_inst_vec calls = {0};
    IR_EACH_IN_CODE(inst, c->m)
        if (ir_ext_set_of(c->m, inst) == IR_SET_GLSL && lv_is_vector(c->m, ir_word(inst, IR_EXT_ARGUMENT)))
            VEC_PUSH(&c->arena, &calls, inst);
    VEC_EACH(i, &calls) {
        c->inst = calls.items[i];
        c->b = ir_before_like(c->m, c->inst, c->inst->id);
        ir_id value = expand(c, c->inst->ops + IR_EXT_ARGUMENT);
        if (value)
            ir_supersede(c->m, c->inst, value);
        else if (ir_is_indirect_access(c->m, c->inst))
            ir_expand_access(c->m, c->inst);
    }
}

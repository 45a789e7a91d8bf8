/* The state of a pass that lowers vectors of any length, and shorthands for emitting at its cursor.
 *
 * Integers are worked on as u32 whatever their sign, and floats as f32. */
#pragma once

#include "target/settings.h"
#include "transform/casts.h"

enum {
    MAX_VECTOR_LENGTH = 16384,
    /* An operation on a longer vector becomes a loop over memory. Two f16 share a register, of which a GPU
     * has 256 for each lane. */
    MAX_STRAIGHT_LENGTH = 256,
    MAX_STRAIGHT_HALVES = 416,
};

typedef enum {
    VECTORS_COOPERATIVE, /* Only what SPV_NV_cooperative_vector allows. */
    VECTORS_LONG,        /* All that SPV_EXT_long_vector allows. */
    VECTORS_STAY,        /* The device has the type, and only the pass's own instructions go. */
} vector_dialect;

typedef struct {
    ir_module *m;
    const pass_settings *settings;
    arena arena;   /* For the whole pass. */
    arena scratch; /* For one instruction. */
    ir_id u32, f32, boolean;
    ir_id first_new_id;
    vector_dialect dialect;
    struct coopvec_state *coopvec; /* Only that pass has this, and only it looks inside. */

    ir_inst *inst; /* The one being lowered. */
    ir_builder b;  /* Before it. */

    /* The variables that elements_of added. One store writes each, and so may move up to its value. */
    map operand_copies;

    /* The last product that quantity_emit made, which the next address usually needs again. */
    struct {
        const ir_block *block;
        ir_id factor, product;
        uint32_t scale;
    } last_product;

} lowering;

static inline bool lv_is_vector_type(const ir_module *m, ir_id type)
{
    return ir_op_of(m, type) == SpvOpTypeCooperativeVectorNV;
}

static inline bool lv_is_vector(const ir_module *m, ir_id value)
{
    return lv_is_vector_type(m, ir_type_of(m, value));
}

/* Of that width, and not bfloat16 or another encoding. */
static inline bool lv_is_ieee_float(const ir_module *m, ir_id type, uint32_t width)
{
    const ir_inst *def = ir_def(m, type);
    return def->op == SpvOpTypeFloat && def->count == 1 && ir_bit_width(def) == width;
}

static inline bool lv_has_usual_width(const ir_module *m, ir_id type)
{
    uint32_t width = ir_width(m, type);
    return width == 8 || width == 16 || width == 32 || width == 64;
}

static inline uint32_t lv_min(uint32_t a, uint32_t b)
{
    return a < b ? a : b;
}

static inline ir_id lv_unary(lowering *c, SpvOp op, ir_id type, ir_id x)
{
    return IR_EMIT(&c->b, op, type, x);
}

static inline ir_id lv_binary(lowering *c, SpvOp op, ir_id type, ir_id x, ir_id y)
{
    return IR_EMIT(&c->b, op, type, x, y);
}

/* `x op literal`, in u32. */
static inline ir_id lv_with(lowering *c, SpvOp op, ir_id x, uint32_t literal)
{
    return lv_binary(c, op, c->u32, x, ir_const_u32(c->m, literal));
}

static inline ir_id lv_bitcast(lowering *c, ir_id type, ir_id x)
{
    return cast_bits(&c->b, type, x);
}

static inline ir_id lv_extract(lowering *c, ir_id composite, uint32_t index)
{
    return ir_extract(&c->b, composite, &index, 1);
}

/* An ordinary vector of 2 to 4 scalars, or the one scalar. */
static inline ir_id lv_gather(lowering *c, const ir_id *scalars, uint32_t count)
{
    if (count == 1)
        return scalars[0];
    ir_id type = ir_type_vector(c->m, ir_type_of(c->m, scalars[0]), count);
    return ir_emit(&c->b, SpvOpCompositeConstruct, type, scalars, count);
}

static inline ir_id lv_to_f32(lowering *c, ir_id x)
{
    return ir_type_of(c->m, x) == c->f32 ? x : lv_unary(c, SpvOpFConvert, c->f32, x);
}

static inline ir_id lv_to_u32(lowering *c, ir_id x, bool is_signed)
{
    if (ir_width(c->m, ir_type_of(c->m, x)) == 32)
        return lv_bitcast(c, c->u32, x);
    return lv_unary(c, is_signed ? SpvOpSConvert : SpvOpUConvert, c->u32, x);
}

#define LV_GLSL(c, op, type, ...) ir_emit_glsl(&(c)->b, (op), (type), WORDS(__VA_ARGS__))

/* Refuses the instruction being lowered. False. */
#define LV_REFUSE(c, ...) ir_error((c)->m, DIAG_ILLEGAL, (c)->inst, __VA_ARGS__)

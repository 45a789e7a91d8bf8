/* Makes infinities and NaNs at run time, since WGSL has no such constants.
 *
 *   Before:  FMin %x %infinity      After:  OpStore %bits 0x7F800000
 *                                           FMin %x (OpBitcast (OpLoad %bits))
 *
 * The bits come from a variable because a translator would evaluate a cast of a constant, and refuse that. */
#include "lower/webgpu/constants_in_code.h"
#include "lower/webgpu/webgpu.h"

static ir_id make_from_bits(pass_context *c, ir_builder *b, const ir_inst *constant)
{
    ir_module *m = c->m;
    uint32_t width = ir_width(m, constant->type), bits = constant->ops[0];
    if (width == 16)
        bits = (bits & 0x8000) << 16 | 0x7F800000 | (bits & 0x3FF) << 13;
    ir_id word = at_run_time(b, ir_const_u32(m, bits));
    return with_float_width(b, as_type(b, word, ir_type_float(m, 32)), width);
}

static void hide_non_finite(pass_context *c)
{
    move_constants_into_code(c, is_non_finite, make_from_bits);
}

const pass pass_non_finite_constants = {
    {"non-finite-constants", NULL, "makes infinite and NaN constants at run time"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = hide_non_finite,
};

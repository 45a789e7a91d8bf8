/* Replaces plain accesses through texel pointers with image reads and writes, and gives those their full
 * width.
 *
 *   Before:  %t = OpImageTexelPointer %var %xy %0     After:  %image = OpLoad %var
 *            %g = OpAccessChain %t %1                         %old = OpImageRead %image %xy
 *            OpStore %g %x                                    %new = OpCompositeInsert %x %old 1
 *                                                             OpImageWrite %image %xy %new
 *
 * Requires:   nothing.
 * Guarantees: only atomics use a texel pointer. In a shader every read and write has four channels and
 *             integer coordinates.
 * Leaves:     the reads and writes of kernels, whose depth images take a scalar. */
#include "analysis/pointer_uses.h"
#include "lower/image/steps.h"
#include "pointer/pointer.h"

static bool is_texel_pointer(const ir_inst *inst)
{
    return inst->op == SpvOpImageTexelPointer;
}

static bool is_texel_access(const ir_inst *inst)
{
    return ir_op_has(inst->op, IR_OP_TEXEL_ACCESS);
}

static bool only_atomics_use(const ir_module *m, arena *a, const ir_inst_vec *pointers)
{
    VEC_EACH(i, pointers) {
        pointer_uses derived = pointer_uses_of(m, a, pointers->items[i], false);
        VEC_EACH(j, &derived.uses)
            if (ir_class(derived.uses.items[j].user) != GRAMMAR_CLASS_ATOMIC)
                return false;
    }
    return true;
}

static pointer_need need_of(const ir_module *m, const ir_inst *inst)
{
    (void)m;
    return is_texel_pointer(inst) ? NEEDS_LOCAL_RESULT : NEEDS_NOTHING;
}

static void lower_images(pass_context *c)
{
    ir_module *m = c->m;

    ir_inst_vec pointers = ir_find_insts(m, &c->arena, is_texel_pointer);
    if (!only_atomics_use(m, &c->arena, &pointers) && pointer_localize(c, need_of))
        pointers = ir_find_insts(m, &c->arena, is_texel_pointer);
    for (uint32_t i = 0; i < pointers.count && !ir_failed(m); i++)
        image_lower_texel_pointer(m, c->settings, &c->arena, pointers.items[i]);

    ir_inst_vec accesses = ir_is_kernel(m) ? (ir_inst_vec){0} : ir_find_insts(m, &c->arena, is_texel_access);
    for (uint32_t i = 0; i < accesses.count && !ir_failed(m); i++)
        image_widen_access(m, c->settings, accesses.items[i]);
}

static bool has_images(const pass_context *c)
{
    return ir_may_hold(c->m, SpvOpTypeImage);
}

static bool is_forbidden(pass_context *c, const ir_inst *pointer)
{
    ir_inst *def = ir_def(c->m, pointer->id);
    return !only_atomics_use(c->m, &c->scratch, &(ir_inst_vec){&def, 1, 1});
}

const pass pass_image = {
    {"image", NULL, "turns accesses through texel pointers into image reads and writes"},
    .applies = has_images,
    .run = lower_images,
    .forbids = {"a texel pointer that something other than an atomic uses",
                {SpvOpImageTexelPointer},
                is_forbidden},
};

#include "lower/image/image.h"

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

static bool declares_image(const ir_module *m)
{
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        if (inst->op == SpvOpTypeImage)
            return true;
    return false;
}

ir_outcome lower_image(ir_module *m, const pass_settings *settings)
{
    if (!declares_image(m))
        return IR_UNCHANGED;
    uint64_t edits = m->edits;
    arena a = arena_make(m->pool);
    ir_inst_vec pointers = ir_find_insts(m, &a, is_texel_pointer);
    if (!only_atomics_use(m, &a, &pointers) && pointer_localize(m, settings, POINTER_TEXELS))
        pointers = ir_find_insts(m, &a, is_texel_pointer);
    for (uint32_t i = 0; i < pointers.count && !ir_failed(m); i++)
        image_lower_texel_pointer(m, settings, &a, pointers.items[i]);

    ir_inst_vec accesses = ir_is_kernel(m) ? (ir_inst_vec){0} : ir_find_insts(m, &a, is_texel_access);
    for (uint32_t i = 0; i < accesses.count && !ir_failed(m); i++)
        image_widen_access(m, settings, accesses.items[i]);
    arena_release(&a);
    return ir_outcome_since(m, edits);
}

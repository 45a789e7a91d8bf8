/* Repairs the operands and decorations that llvm-spirv gets wrong in ordinary kernels.
 *
 * - An instruction that a phi names before its definition gets its NoSignedWrap twice: one goes.
 * - An OpConstantComposite holds cast pointers, which only an OpSpecConstantComposite may: it becomes one.
 * - An OpSelect of vectors has a scalar condition before SPIR-V 1.4: the condition becomes a vector.
 * - An alignment of 2^32, or none, is written as `Aligned 0`: that becomes 1.
 * - The constants that it makes for memset are missing from the entry point's interface: they are listed. */
#include "transform/interface.h"
#include "transform/spec_values.h"

static bool remove_repeated_decoration(ir_module *m, ir_inst *annotation)
{
    uint32_t decoration = annotation->op == SpvOpDecorate ? ir_decoration_kind(annotation) : 0;
    if ((decoration != SpvDecorationNoSignedWrap && decoration != SpvDecorationNoUnsignedWrap) ||
        ir_find_decoration(m, ir_annotated(annotation), (SpvDecoration)decoration) == annotation)
        return false;
    ir_remove(m, annotation);
    return true;
}

static void splat_conditions(ir_module *m, ir_id boolean)
{
    ir_inst_vec selects = {0};
    IR_EACH_USE(condition, m, boolean)
        IR_EACH_USE(use, m, condition->user->id)
            if (use->user->op == SpvOpSelect && ir_use_index(use) == 0 &&
                ir_component_count(m, use->user->type) > 1 && condition->user->type == boolean)
                VEC_PUSH(&m->arena, &selects, use->user);
    VEC_EACH(i, &selects) {
        ir_inst *select = selects.items[i];
        ir_builder b = ir_before(m, select);
        ir_set_operand(m, select, IR_CONDITION, ir_condition_for(&b, ir_condition(select), select->type));
    }
}

static bool repair_alignment(ir_module *m, ir_inst *inst)
{
    uint32_t mask_at = ir_access_mask_index(inst);
    if (!(ir_word(inst, mask_at) & SpvMemoryAccessAlignedMask) || inst->ops[mask_at + 1])
        return false;
    ir_set_operand(m, inst, mask_at + 1, 1);
    return true;
}

static void repair_operands(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_SAFE(annotation, &m->sections[IR_DECORATIONS])
        m->rewrites += remove_repeated_decoration(m, annotation);
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        m->rewrites += spec_repair_composite(m, inst);
        if (inst->op == SpvOpTypeBool && m->version < SPIRV_VERSION(1, 4))
            splat_conditions(m, inst->id);
    }

    ir_rewrite_insts(m, repair_alignment);
    if (m->version >= SPIRV_VERSION(1, 4))
        interface_update(m);
}

const pass pass_llvm_spirv_operands = {
    {"llvm-spirv-operands", NULL, "repairs the operands and decorations that llvm-spirv gets wrong"},
    .selection = PASS_WITH_ANY,
    .applies = is_kernel,
    .run = repair_operands,
};

#include "lower/webgpu/image_operands.h"

#include "support/bits.h"

static uint32_t mask_index(const ir_inst *inst)
{
    return grammar_opcode(inst->op)->operand_count - 1U;
}

/* How many ids the operands in the mask take. */
static uint32_t id_count(uint32_t mask)
{
    const uint32_t without_id = SpvImageOperandsNonPrivateTexelMask | SpvImageOperandsVolatileTexelMask |
                                SpvImageOperandsSignExtendMask | SpvImageOperandsZeroExtendMask |
                                SpvImageOperandsNontemporalMask;
    return count_set_bits(mask & ~without_id) + ((mask & SpvImageOperandsGradMask) != 0);
}

static uint32_t position_of(const ir_inst *inst, uint32_t bit)
{
    return mask_index(inst) + 1 + id_count(ir_image_operands(inst) & (bit - 1));
}

ir_id image_operand(const ir_inst *inst, uint32_t bit, uint32_t index)
{
    return ir_image_operands(inst) & bit ? inst->ops[position_of(inst, bit) + index] : 0;
}

/* Keeps the operands that `mask` has. One that is new gets `added`. */
static void set_mask(ir_module *m, ir_inst *inst, uint32_t mask, ir_id added)
{
    u32_vec ops = {0};
    u32_vec_append(&m->arena, &ops, inst->ops, mask_index(inst));
    if (mask)
        VEC_PUSH(&m->arena, &ops, mask);
    for (; mask; mask &= mask - 1) {
        uint32_t bit = (uint32_t)lowest_set_bit(mask);
        for (uint32_t i = 0; i < id_count(bit); i++)
            VEC_PUSH(&m->arena, &ops, ir_image_operands(inst) & bit ? image_operand(inst, bit, i) : added);
    }
    ir_rewrite(m, inst, (SpvOp)inst->op, inst->type, ops.items, ops.count);
}

void drop_image_operands(ir_module *m, ir_inst *inst, uint32_t bits)
{
    if (ir_image_operands(inst) & bits)
        set_mask(m, inst, ir_image_operands(inst) & ~bits, 0);
}

void add_image_operand(ir_module *m, ir_inst *inst, uint32_t bit, ir_id value)
{
    set_mask(m, inst, ir_image_operands(inst) | bit, value);
}

ir_image image_of_operation(const ir_module *m, const ir_inst *inst)
{
    const ir_inst *type = ir_def(m, ir_type_of(m, ir_accessed_image(inst)));
    return ir_image_of(m, type->op == SpvOpTypeSampledImage ? ir_element_type(type) : type->id);
}

bool is_near_offset(const ir_module *m, ir_id offset)
{
    const ir_inst *def = ir_def(m, offset);
    uint32_t value;
    if (ir_op_of(m, ir_scalar_type(m, def->type)) != SpvOpTypeInt)
        return false;
    if (ir_const_u32_value(m, offset, &value))
        return value + 8 < 16;
    bool is_near = def->op == SpvOpConstantComposite || def->op == SpvOpConstantNull;
    for (uint32_t i = 0; is_near && i < def->count; i++)
        is_near = is_near_offset(m, def->ops[i]);
    return is_near;
}

#include "opt/constants.h"

number_type opt_number_type(pass_context *c, ir_id type)
{
    const ir_inst *def = ir_def(c->m, type);
    uint32_t count = 1;
    if (def->op == SpvOpTypeVector) {
        count = ir_literal_length(def);
        def = ir_def(c->m, ir_element_type(def));
    }
    bool is_number = def->op == SpvOpTypeBool || def->op == SpvOpTypeInt || def->op == SpvOpTypeFloat;
    uint32_t width = def->op == SpvOpTypeBool ? 1 : ir_word(def, IR_BIT_WIDTH);
    bool is_usual = def->op == SpvOpTypeBool || width == 8 || width == 16 || width == 32 || width == 64;
    if (!is_number || !is_usual || !count || count > MOST_COMPONENTS || !is_plain_type(c->m, def->id))
        return (number_type){0};
    return (number_type){(SpvOp)def->op, def->id, width, count};
}

bool opt_read_number(pass_context *c, ir_id id, number *out)
{
    if (!opt_is_constant(c->m, id))
        return false;
    const ir_inst *def = ir_def(c->m, id);
    out->type = opt_number_type(c, def->type);
    if (def->op == SpvOpConstantComposite && def->count != out->type.count)
        return false;
    for (uint32_t i = 0; i < out->type.count; i++) {
        out->bits[i] = 0;
        ir_id component = def->op == SpvOpConstantComposite ? def->ops[i] : id;
        if (def->op != SpvOpConstantNull && !ir_const_value(c->m, component, &out->bits[i]))
            return false;
        out->bits[i] &= ir_all_ones(out->type.width);
    }
    return out->type.count;
}

bool opt_read_splat(pass_context *c, ir_id id, uint64_t *bits)
{
    number n;
    if (!opt_read_number(c, id, &n))
        return false;
    for (uint32_t i = 1; i < n.type.count; i++)
        if (n.bits[i] != n.bits[0])
            return false;
    *bits = n.bits[0];
    return true;
}

ir_id opt_make_number(pass_context *c, ir_id type, const uint64_t *bits)
{
    number_type t = opt_number_type(c, type);
    ir_id components[MOST_COMPONENTS] = {0};
    for (uint32_t i = 0; i < t.count; i++) {
        if (t.kind == SpvOpTypeBool)
            components[i] =
                ir_intern(c->m, bits[i] & 1 ? SpvOpConstantTrue : SpvOpConstantFalse, t.scalar, NULL, 0);
        else
            components[i] = ir_const_bits(c->m, t.scalar, bits[i] & ir_all_ones(t.width));
    }
    return type == t.scalar ? components[0]
                            : ir_intern(c->m, SpvOpConstantComposite, type, components, t.count);
}

ir_id opt_make_splat(pass_context *c, ir_id type, uint64_t bits)
{
    uint64_t components[MOST_COMPONENTS];
    for (uint32_t i = 0; i < MOST_COMPONENTS; i++)
        components[i] = bits;
    return opt_make_number(c, type, components);
}

ir_id opt_constant_member(pass_context *c, ir_id composite, uint32_t index)
{
    ir_module *m = c->m;
    const ir_inst *def = ir_def(m, composite);
    bool is_listed = def->op == SpvOpConstantComposite || def->op == SpvOpSpecConstantComposite;
    if (!is_listed && def->op != SpvOpConstantNull && def->op != SpvOpUndef)
        return 0;
    uint32_t count = ir_member_count(m, def->type);
    if (index >= count || !is_plain_type(c->m, def->type))
        return 0;
    if (is_listed)
        return def->count == count ? def->ops[index] : 0;
    ir_id type = ir_member_type(m, def->type, index);
    if (def->op == SpvOpUndef)
        return ir_undef(m, type);
    return opt_number_type(c, type).count == 1 ? opt_make_splat(c, type, 0) : ir_const_null(m, type);
}

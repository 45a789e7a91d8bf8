/* Where one component of a vector of floats is all that is used, cuts off what only the others are made from.
 *
 *   Before:  %color = OpCompositeConstruct %lighting %alpha
 *            %a = OpCompositeExtract (FClamp %color ...) 3
 *   After:   %color = OpCompositeConstruct %null %alpha
 *
 * A depth pass that shares its code with the lit pass would otherwise keep the lighting, and its bindings.
 * Integers are left, since a division by zero is undefined in any component. */
#include "opt/rules.h"

enum { MOST_DEPTH = 6 };

/* Not even debug information may see the components that change. */
static bool has_one_use(const ir_module *m, const ir_inst *inst)
{
    return ir_block_of(inst) && !ir_first_use(m, inst->id)->next;
}

static bool works_by_component(const ir_module *m, const ir_inst *inst)
{
    return inst->op == SpvOpFAdd || inst->op == SpvOpFSub || inst->op == SpvOpFMul || inst->op == SpvOpFDiv ||
           inst->op == SpvOpFNegate || inst->op == SpvOpFConvert || inst->op == SpvOpVectorTimesScalar ||
           ir_glsl_has(m, inst, IR_OP_COMPONENTWISE);
}

/* 0 for a vector of specialized length. */
static uint32_t size_of(const ir_module *m, ir_id value)
{
    ir_id type = ir_type_of(m, value);
    return ir_scalar_type(m, type) == type ? 1 : ir_member_count(m, type);
}

static bool cut_operand(ir_module *m, ir_inst *inst, uint32_t operand)
{
    if (!ir_block_of(ir_def(m, inst->ops[operand])))
        return false;
    ir_set_operand(m, inst, operand, ir_const_null(m, ir_type_of(m, inst->ops[operand])));
    return true;
}

static bool cut_all_but(ir_module *m, ir_inst *inst, uint32_t component, uint32_t depth)
{
    if (!depth || !has_one_use(m, inst) || ir_op_of(m, inst->type) != SpvOpTypeVector ||
        ir_op_of(m, ir_scalar_type(m, inst->type)) != SpvOpTypeFloat ||
        component >= ir_component_count(m, inst->type))
        return false;
    IR_EACH_ID_OPERAND(i, inst)
        if (!size_of(m, inst->ops[i]))
            return false;
    bool has_cut = false;
    if (inst->op == SpvOpVectorShuffle) {
        bool is_from_left = inst->ops[2 + component] < size_of(m, ir_left(inst));
        has_cut = ir_left(inst) != ir_right(inst) && cut_operand(m, inst, is_from_left ? IR_RIGHT : IR_LEFT);
    } else if (inst->op == SpvOpCompositeConstruct) {
        for (uint32_t i = 0, first = 0; i < inst->count; i++) {
            uint32_t size = size_of(m, inst->ops[i]);
            has_cut |= (component < first || component >= first + size) && cut_operand(m, inst, i);
            first += size;
        }
    } else if (inst->op == SpvOpCompositeInsert) {
        has_cut =
            cut_operand(m, inst, ir_insert_index(inst) == component ? IR_INSERT_COMPOSITE : IR_INSERT_OBJECT);
    } else if (works_by_component(m, inst)) {
        IR_EACH_ID_OPERAND(i, inst)
            has_cut |= cut_all_but(m, ir_def(m, inst->ops[i]), component, depth - 1);
    }
    return has_cut;
}

ir_id opt_cut_unused_components(pass_context *c, ir_inst *extract)
{
    ir_inst *vector = ir_def(c->m, ir_composite(extract));
    bool has_cut =
        works_by_component(c->m, vector) && cut_all_but(c->m, vector, ir_extract_index(extract), MOST_DEPTH);
    return has_cut ? extract->id : 0;
}

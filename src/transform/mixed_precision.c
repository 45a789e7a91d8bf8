#include "transform/mixed_precision.h"

#include "analysis/cfg.h"
#include "analysis/decorations.h"
#include "analysis/type_facts.h"

/* No local may have a layout, and an array that has one was loaded rather than computed. */
static bool holds_floats(ir_module *m, ir_id type)
{
    const ir_inst *def = ir_def(m, type);
    while (def->op == SpvOpTypeArray || def->op == SpvOpTypeMatrix || def->op == SpvOpTypeVector)
        def = ir_def(m, ir_element_type(def));
    return def->op == SpvOpTypeFloat && ir_bit_width(def) == 32 && !type_has(m, type, TYPE_HAS_LAYOUT);
}

static bool is_relaxed_or_its_copy(const ir_module *m, ir_id value)
{
    while (!is_relaxed(m, value)) {
        if (ir_op_of(m, value) != SpvOpCopyObject)
            return false;
        value = ir_source(ir_def(m, value));
    }
    return true;
}

/* Replaces that operand of `user` with an exact load of it, ahead of `place`. */
static void reload_operand(ir_module *m, ir_inst *user, uint32_t operand, ir_inst *place)
{
    ir_id local = ir_add_local(m, ir_function_of(user), ir_type_of(m, user->ops[operand]));
    ir_builder b = ir_before(m, place);
    ir_store(&b, local, user->ops[operand]);
    ir_set_operand(m, user, operand, ir_load(&b, local));
}

static void convert_arguments(ir_module *m, ir_inst *call)
{
    for (uint32_t i = 1; i < call->count; i++)
        if (holds_floats(m, ir_type_of(m, call->ops[i])) && is_relaxed_or_its_copy(m, call->ops[i]))
            reload_operand(m, call, i, call);
}

static void convert_selected(ir_module *m, ir_inst *select)
{
    if (!is_relaxed(m, select->id) && is_relaxed(m, ir_if_true(select)) && is_relaxed(m, ir_if_false(select)))
        reload_operand(m, select, IR_IF_TRUE, select);
}

static bool is_ahead_of_body(const cfg *graph, const ir_inst *def, const ir_block *header)
{
    const ir_block *home = ir_block_of(def);
    if (def->op == SpvOpFunctionParameter || (def->op == SpvOpPhi && home == header))
        return true;
    return home && !cfg_dominates(graph, header, home);
}

static void convert_back_edge(ir_module *m, ir_inst *phi)
{
    const cfg *graph = cfg_of(m, ir_function_of(phi));
    for (uint32_t i = 0; i < phi->count; i += 2) {
        ir_block *from = ir_block_at(m, phi->ops[i + 1]);
        if (is_relaxed(m, phi->ops[i]) != is_relaxed(m, phi->id) &&
            cfg_dominates(graph, ir_block_of(phi), from) &&
            is_ahead_of_body(graph, ir_def(m, phi->ops[i]), ir_block_of(phi)))
            reload_operand(m, phi, i, ir_terminator(from));
    }
}

/* NVIDIA's driver computes a relaxed float in 16 bits, and in three places fails to convert between that and
 * 32. The result is other bits, or a pipeline that fails:
 *
 *   - a relaxed argument of a call;
 *   - an exact select between two relaxed values;
 *   - a loop's phi whose back edge brings a value from ahead of the phi, of the other precision.
 *
 * Such a value goes through a local. The driver looks through OpCopyObject. */
static void convert_through_locals(ir_module *m, ir_function *function)
{
    IR_EACH_IN_FUNCTION(inst, function) {
        if (inst->op == SpvOpFunctionCall)
            convert_arguments(m, inst);
        else if (inst->op == SpvOpSelect && holds_floats(m, inst->type))
            convert_selected(m, inst);
        else if (inst->op == SpvOpPhi && ir_is_loop_header(ir_block_of(inst)) && holds_floats(m, inst->type))
            convert_back_edge(m, inst);
    }
}

static bool is_arithmetic(const ir_module *m, const ir_inst *inst)
{
    grammar_class class = ir_class(inst);
    return class == GRAMMAR_CLASS_ARITHMETIC || class == GRAMMAR_CLASS_BIT ||
           class == GRAMMAR_CLASS_CONVERSION || class == GRAMMAR_CLASS_DERIVATIVE ||
           ir_ext_set_of(m, inst) == IR_SET_GLSL;
}

/* For arithmetic at another precision than its operand's, SPIRV-Cross names a copy of the operand, but fails
 * to declare that of a parameter. So such arithmetic takes an OpCopyObject of the parameter. */
static void copy_mixed_parameters(pass_context *c, ir_function *function)
{
    ir_module *m = c->m;
    IR_EACH_PARAM(param, function) {
        if (ir_is_pointer(m, param->type))
            continue;
        ir_id copy = 0;
        ir_inst_vec users = ir_users(m, &c->scratch, param->id);
        VEC_EACH(i, &users) {
            ir_inst *user = users.items[i];
            if (!is_arithmetic(m, user) || is_relaxed(m, user->id) == is_relaxed(m, param->id))
                continue;
            if (!copy) {
                ir_builder b = ir_before(m, ir_body_of(m, function->first));
                copy = IR_EMIT(&b, SpvOpCopyObject, param->type, param->id);
                ir_copy_precision(m, param->id, copy);
            }
            ir_replace_operand(m, user, param->id, copy);
        }
    }
}

void separate_precisions(pass_context *c, ir_function *function)
{
    convert_through_locals(c->m, function);
    copy_mixed_parameters(c, function);
}

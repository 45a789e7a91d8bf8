#include "opt/relaxed_calls.h"

#include "analysis/decorations.h"

static bool holds_floats(const ir_module *m, ir_id type)
{
    const ir_inst *def = ir_def(m, type);
    while (def->op == SpvOpTypeArray || def->op == SpvOpTypeMatrix || def->op == SpvOpTypeVector)
        def = ir_def(m, ir_element_type(def));
    return def->op == SpvOpTypeFloat && ir_bit_width(def) == 32;
}

static bool is_relaxed(const ir_module *m, ir_id value)
{
    return decorations_of(m, value) & DECOR_RELAXED;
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

void widen_relaxed_arguments(pass_context *c, ir_function *function)
{
    ir_module *m = c->m;
    map locals = {0}; /* By type. */
    IR_EACH_IN_FUNCTION(call, function) {
        for (uint32_t i = 1; call->op == SpvOpFunctionCall && i < call->count; i++) {
            ir_id type = ir_type_of(m, call->ops[i]);
            if (!holds_floats(m, type) || !is_relaxed_or_its_copy(m, call->ops[i]))
                continue;
            if (!map_get(&locals, type))
                map_put(&c->scratch, &locals, type, ir_add_local(m, function, type));
            ir_builder b = ir_before(m, call);
            ir_store(&b, map_get(&locals, type), call->ops[i]);
            ir_set_operand(m, call, i, ir_load(&b, map_get(&locals, type)));
        }
    }
}

static bool is_arithmetic(const ir_module *m, const ir_inst *inst)
{
    grammar_class class = ir_class(inst);
    return class == GRAMMAR_CLASS_ARITHMETIC || class == GRAMMAR_CLASS_BIT ||
           class == GRAMMAR_CLASS_CONVERSION || class == GRAMMAR_CLASS_DERIVATIVE ||
           ir_ext_set_of(m, inst) == IR_SET_GLSL;
}

void copy_mixed_parameters(pass_context *c, ir_function *function)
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

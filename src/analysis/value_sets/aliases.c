/* Alias and mod-ref analysis of one variable: the parameters that may point to it, and the functions that may
 * write it. */
#include "analysis/value_sets/graph.h"

#include "analysis/origin.h"
#include "analysis/pointer_uses.h"

static void add_alias(tracer *t, ir_id variable, ir_inst_vec *names, ir_inst *name)
{
    if (map_get(&t->aliases, map_pair(variable, name->id)))
        return;
    map_put(t->arena, &t->aliases, map_pair(variable, name->id), 1);
    VEC_PUSH(t->arena, names, name);
}

static void add_writer(tracer *t, ir_id variable, ir_function_vec *writers, ir_function *function)
{
    if (!function || map_get(&t->writers, map_pair(variable, function->def->id)))
        return;
    map_put(t->arena, &t->writers, map_pair(variable, function->def->id), 1);
    VEC_PUSH(t->arena, writers, function);
}

bool trace_only_reads(const ir_module *m, const ir_inst *inst, uint32_t operand)
{
    return inst->op == SpvOpLoad || (inst->op == SpvOpCopyMemory && operand == 1) ||
           ir_is_lifetime_marker(inst) || ir_is_access_chain(inst) || inst->op == SpvOpCopyObject ||
           ir_is_debug(m, inst) || ir_glsl_has(m, inst, IR_OP_INTERPOLATION);
}

static void add_arguments(tracer *t, ir_id variable, ir_inst_vec *names, const ir_inst *parameter)
{
    IR_EACH_USE(use, t->m, ir_function_of(parameter)->def->id) {
        t->steps++;
        if (use->user->op == SpvOpFunctionCall)
            add_alias(t, variable, names, origin_root(t->m, use->user->ops[ir_argument_index(parameter)]));
    }
}

static void survey_use(tracer *t, ir_id variable, const pointer_use *use, ir_inst_vec *names,
                       ir_function_vec *writers)
{
    t->steps += 8;
    const ir_function *callee =
        use->user->op == SpvOpFunctionCall ? ir_function_at(t->m, ir_callee(use->user)) : NULL;
    if (callee && callee->first) {
        uint32_t i = 1;
        IR_EACH_PARAM(parameter, callee)
            if (i++ == use->operand)
                add_alias(t, variable, names, parameter);
    } else if (!trace_only_reads(t->m, use->user, use->operand)) {
        add_writer(t, variable, writers, ir_function_of(use->user));
    }
}

void trace_survey(tracer *t, ir_id variable)
{
    if (map_get(&t->surveyed, variable))
        return;
    map_put(t->arena, &t->surveyed, variable, 1);
    ir_inst_vec names = {0};
    ir_function_vec writers = {0};
    add_alias(t, variable, &names, ir_def(t->m, variable));
    VEC_EACH(i, &names)
        if (names.items[i]->op == SpvOpFunctionParameter)
            add_arguments(t, variable, &names, names.items[i]);
    VEC_EACH(i, &names) {
        pointer_uses derived = pointer_uses_of(t->m, t->arena, names.items[i], false);
        VEC_EACH(j, &derived.uses)
            survey_use(t, variable, &derived.uses.items[j], &names, &writers);
    }
    VEC_EACH(i, &writers)
        IR_EACH_USE(use, t->m, writers.items[i]->def->id) {
            t->steps++;
            if (use->user->op == SpvOpFunctionCall)
                add_writer(t, variable, &writers, ir_function_of(use->user));
        }
}

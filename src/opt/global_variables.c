/* Simplifies global variables by how they are used. One that is never read loses its stores. A Private one
 * that is never written is known to hold its initializer, and one that a single function uses becomes its
 * local, where no value can pass from one call of the function to the next. */
#include "opt/effects.h"
#include "opt/steps.h"

/* Marks of variables, beside the id of the function that starts by storing one. */
#define USED_EARLY UINT32_MAX
#define MADE_LOCAL (UINT32_MAX - 1)

static void unsettle(optimizer *o, const ir_inst *inst)
{
    opt_set_fact(o, ir_function_of(inst)->def->id, FUNCTION_IS_SETTLED, false);
}

/* Marks the variables that the function's first block stores whole before any other use. */
static void mark_early_stores(optimizer *o, const ir_function *function)
{

    IR_EACH(inst, &function->first->insts) {
        bool is_access = inst->op == SpvOpLoad || inst->op == SpvOpStore || ir_is_access_chain(inst);
        if (is_access && !opt_mark(o, inst->ops[0]))
            opt_set_mark(o, inst->ops[0], inst->op == SpvOpStore ? function->def->id : USED_EARLY);
    }
}

static ir_function *only_user(const ir_inst_vec *accesses)
{
    ir_function *function = accesses->count ? ir_function_of(accesses->items[0]) : NULL;
    VEC_EACH(i, accesses)
        if (ir_function_of(accesses->items[i]) != function)
            return NULL;
    return function;
}

static void retype(ir_module *m, ir_inst *pointer)
{
    ir_set_type(m, pointer, ir_type_pointer(m, SpvStorageClassFunction, ir_pointee(m, pointer->type)));
}

static void make_local(optimizer *o, ir_inst *variable, ir_function *function, const ir_inst_vec *accesses)
{
    ir_module *m = o->m;
    opt_set_mark(o, variable->id, MADE_LOCAL);
    ir_move(m, variable, &function->first->insts, function->first->insts.first);
    ir_set_operand(m, variable, 0, SpvStorageClassFunction);
    retype(m, variable);
    VEC_EACH(i, accesses)
        if (ir_is_access_chain(accesses->items[i]))
            retype(m, accesses->items[i]);
    unsettle(o, variable);
}

static void simplify_variable(optimizer *o, ir_inst *variable)
{
    ir_module *m = o->m;
    bool is_private = variable->ops[0] == SpvStorageClassPrivate;
    if (!is_private && (variable->ops[0] != SpvStorageClassWorkgroup || o->workgroup_aliases))
        return;
    ir_inst_vec accesses = {0};
    pointer_usage usage = opt_pointer_usage(o, variable->id, &accesses);
    if (usage.escapes || ir_is_linked(m, variable->id))
        return;
    VEC_EACH(i, &accesses)
        if (!ir_block_of(accesses.items[i]))
            return;
    ir_function *function = is_private ? only_user(&accesses) : NULL;
    if (!usage.reads) {
        for (uint32_t i = accesses.count; i--;) {
            unsettle(o, accesses.items[i]);
            opt_remove(o, accesses.items[i]);
        }
    } else if (is_private && !usage.writes && variable->count > 1) {
        if (!opt_knows(o, variable->id, VARIABLE_IS_CONSTANT))
            VEC_EACH(i, &accesses)
                unsettle(o, accesses.items[i]);
        opt_set_fact(o, variable->id, VARIABLE_IS_CONSTANT, true);
    } else if (function && !opt_knows(o, function->def->id, FUNCTION_IS_RECURSIVE) &&
               (opt_knows(o, function->def->id, FUNCTION_RUNS_ONCE) ||
                opt_mark(o, variable->id) == function->def->id)) {
        make_local(o, variable, function, &accesses);
    }
}

void opt_localize_variables(optimizer *o)
{
    opt_begin_step(o);
    IR_EACH_FUNCTION(function, o->m)
        if (function->first && o->is_structured && !opt_knows(o, function->def->id, FUNCTION_RUNS_ONCE))
            mark_early_stores(o, function);
    ir_inst_vec variables = {0};
    IR_EACH(global, &o->m->sections[IR_GLOBALS])
        if (global->op == SpvOpVariable &&
            !(o->settings->preserve_interface && ir_is_in_entry_point(o->m, global->id)))
            VEC_PUSH(&o->scratch, &variables, global);
    VEC_EACH(i, &variables)
        simplify_variable(o, variables.items[i]);
    opt_trim_interfaces(o, MADE_LOCAL);
    VEC_EACH(i, &variables)
        if (opt_mark(o, variables.items[i]->id) == MADE_LOCAL)
            ir_detach(o->m, variables.items[i]->id);
}

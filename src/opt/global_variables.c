/* Simplifies global variables by how they are used. One that is never read loses its stores. A Private one
 * that is never written is known to hold its initializer, and one that a single function uses becomes its
 * local, where no value can pass from one call of the function to the next. */
#include "analysis/roots.h"
#include "opt/context.h"
#include "transform/dead_code.h"
#include "transform/interface.h"

/* Marks of variables, beside the id of the function that starts by storing one. */
#define USED_EARLY UINT32_MAX
#define MADE_LOCAL (UINT32_MAX - 1)

static void unsettle(pass_context *c, const ir_inst *inst)
{
    opt_set_fact(c, ir_function_of(inst)->def->id, FUNCTION_IS_SETTLED, false);
}

/* Marks the variables that the function's first block stores whole before any other use. */
static void mark_early_stores(pass_context *c, const ir_function *function)
{

    IR_EACH(inst, &function->first->insts) {
        bool is_access = inst->op == SpvOpLoad || inst->op == SpvOpStore || ir_is_access_chain(inst);
        if (is_access && !pass_mark(c, ir_pointer(inst)))
            pass_set_mark(c, ir_pointer(inst), inst->op == SpvOpStore ? function->def->id : USED_EARLY);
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

static void make_local(pass_context *c, ir_inst *variable, ir_function *function, const ir_inst_vec *accesses)
{
    ir_module *m = c->m;
    pass_set_mark(c, variable->id, MADE_LOCAL);
    ir_move(m, variable, &function->first->insts, function->first->insts.first);
    ir_set_operand(m, variable, IR_STORAGE_CLASS, SpvStorageClassFunction);
    retype(m, variable);
    VEC_EACH(i, accesses)
        if (ir_is_access_chain(accesses->items[i]))
            retype(m, accesses->items[i]);
    unsettle(c, variable);
}

static void simplify_variable(pass_context *c, ir_inst *variable)
{
    ir_module *m = c->m;
    bool is_private = ir_storage_class(variable) == SpvStorageClassPrivate;
    if (!is_private &&
        (ir_storage_class(variable) != SpvStorageClassWorkgroup || workgroup_variables_alias(c->m)))
        return;
    pointer_uses derived = pointer_uses_of(m, &c->scratch, variable, false);
    pointer_usage usage = pointer_usage_of(m, &derived);
    if (usage.escapes || ir_is_linked(m, variable->id))
        return;
    ir_inst_vec accesses = {0};
    for (uint32_t i = 1; i < derived.pointers.count; i++)
        VEC_PUSH(&c->scratch, &accesses, derived.pointers.items[i]);
    VEC_EACH(i, &derived.uses)
        if (derived.uses.items[i].user->op != SpvOpEntryPoint)
            VEC_PUSH(&c->scratch, &accesses, derived.uses.items[i].user);
    VEC_EACH(i, &accesses)
        if (!ir_block_of(accesses.items[i]))
            return;
    ir_function *function = is_private ? only_user(&accesses) : NULL;
    if (!usage.reads) {
        VEC_EACH(i, &accesses)
            unsettle(c, accesses.items[i]);
        remove_unread_stores(m, &derived);
    } else if (is_private && !usage.writes && variable->count > 1) {
        if (!opt_knows(c, variable->id, VARIABLE_IS_CONSTANT))
            VEC_EACH(i, &accesses)
                unsettle(c, accesses.items[i]);
        opt_set_fact(c, variable->id, VARIABLE_IS_CONSTANT, true);
    } else if (function && !opt_knows(c, function->def->id, FUNCTION_IS_RECURSIVE) &&
               (opt_knows(c, function->def->id, FUNCTION_RUNS_ONCE) ||
                pass_mark(c, variable->id) == function->def->id)) {
        make_local(c, variable, function, &accesses);
    }
}

static void simplify_variables(pass_context *c)
{

    IR_EACH_FUNCTION(function, c->m)
        if (function->first && c->is_structured && !opt_knows(c, function->def->id, FUNCTION_RUNS_ONCE))
            mark_early_stores(c, function);
    ir_inst_vec variables = {0};
    IR_EACH(global, &c->m->sections[IR_GLOBALS])
        if (global->op == SpvOpVariable &&
            !(c->settings->preserved.interface && ir_is_in_entry_point(c->m, global->id)))
            VEC_PUSH(&c->scratch, &variables, global);
    VEC_EACH(i, &variables)
        simplify_variable(c, variables.items[i]);
    interface_trim(c, MADE_LOCAL);
    VEC_EACH(i, &variables)
        if (pass_mark(c, variables.items[i]->id) == MADE_LOCAL)
            ir_detach(c->m, variables.items[i]->id);
}

const pass pass_global_variables = {
    {"global-variables", NULL,
     "makes Private variables local or constant, and deletes stores that nothing reads"},
    .run = simplify_variables,
    .phases = PHASE_AFTER_WALK,
};

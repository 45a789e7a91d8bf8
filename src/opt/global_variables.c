/* Simplifies global variables by how they are used. One that is never read loses its stores. A Private one
 * that is never written is known to hold its initializer, and one that a single function uses becomes its
 * local, where no value can pass from one call of the function to the next. A Private struct that several
 * functions share is split, and a copy of read-only memory is read where that lies. */
#include "analysis/roots.h"
#include "opt/context.h"
#include "opt/copy_propagation.h"
#include "opt/sroa.h"
#include "transform/dead_code.h"
#include "transform/interface.h"

/* Marks of variables, beside the id of the function that starts by storing one. */
#define USED_EARLY UINT32_MAX
#define MADE_LOCAL (UINT32_MAX - 1)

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
    opt_unsettle(c, variable);
}

/* Front ends initialize a global by a store in the entry point. A read before that is undefined. */
static ir_id only_stored_constant(const ir_module *m, const pointer_uses *derived)
{
    ir_id constant = ir_initializer(derived->pointers.items[0]);
    VEC_EACH(i, &derived->uses) {
        const ir_inst *store = derived->uses.items[i].user;
        if (store->op != SpvOpStore)
            continue;
        if (ir_pointer(store) != derived->pointers.items[0]->id ||
            (constant && constant != ir_stored_value(store)))
            return 0;
        constant = ir_stored_value(store);
    }
    return ir_is_constant(ir_def(m, constant)) ? constant : 0;
}

/* What it leaves to be simplified goes to `work`. */
static void simplify_shared_private(pass_context *c, const pointer_uses *derived, ir_inst_vec *work)
{
    ir_module *m = c->m;
    ir_inst *variable = derived->pointers.items[0];
    ir_id constant = only_stored_constant(m, derived);
    uint64_t edits = m->edits;
    if (constant) {
        ir_rewrite(m, variable, SpvOpVariable, variable->type, WORDS(SpvStorageClassPrivate, constant));
        VEC_EACH(i, &derived->uses)
            if (derived->uses.items[i].user->op == SpvOpStore) {
                opt_unsettle(c, derived->uses.items[i].user);
                ir_remove(m, derived->uses.items[i].user);
            }
    } else {
        propagate_private_copy(c, derived);
    }
    if (edits != m->edits)
        VEC_PUSH(&c->scratch, work, variable);
    else if (ir_op_of(m, ir_pointee(m, variable->type)) == SpvOpTypeStruct)
        split_variable(c, variable, work);
}

static void simplify_variable(pass_context *c, ir_inst *variable, ir_inst_vec *work)
{
    ir_module *m = c->m;
    bool is_private =
        ir_storage_class(variable) == SpvStorageClassPrivate && ir_points_to_private(m, variable->id);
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
            opt_unsettle(c, accesses.items[i]);
        remove_unread_stores(m, &derived);
    } else if (is_private && !usage.writes && variable->count > 1) {
        if (!opt_knows(c, variable->id, VARIABLE_IS_CONSTANT))
            VEC_EACH(i, &accesses)
                opt_unsettle(c, accesses.items[i]);
        opt_set_fact(c, variable->id, VARIABLE_IS_CONSTANT, true);
    } else if (function && !opt_knows(c, function->def->id, FUNCTION_IS_RECURSIVE) &&
               (opt_knows(c, function->def->id, FUNCTION_RUNS_ONCE) ||
                pass_mark(c, variable->id) == function->def->id)) {
        make_local(c, variable, function, &accesses);
    } else if (is_private && is_shader(c) && is_plain_type(m, ir_pointee(m, variable->type))) {
        simplify_shared_private(c, &derived, work);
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
        simplify_variable(c, variables.items[i], &variables);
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

/* Retypes as Generic each pointer whose type names the wrong class, so that inference finds the right one. */
#include "lower/generic/analysis.h"

#include "analysis/pointer_uses.h"

typedef struct {
    ir_module *m;
    arena arena;
    ir_inst_vec widened; /* Their users have yet to be checked. */
} widener;

/* Whether a pointer of type `actual` has found its way to a place that is declared with another class. */
static bool disagrees(const ir_module *m, ir_id declared, ir_id actual)
{
    if (declared == actual || !ir_pointee(m, declared) || !ir_pointee(m, actual))
        return false;
    SpvStorageClass own = ir_storage_of(m, declared), other = ir_storage_of(m, actual);
    return own != other && own != SpvStorageClassGeneric &&
           (class_set_of(other) != IN_UNKNOWN || other == SpvStorageClassGeneric);
}

/* A cast into a class that we do not infer, such as a vendor's, means what it says. */
static bool casts_to_other_class(const ir_module *m, const ir_inst *inst)
{
    return inst->op == SpvOpBitcast && class_set_of(ir_storage_of(m, inst->type)) == IN_UNKNOWN;
}

static bool keeps_signature(const ir_module *m, const ir_function *function)
{
    return !function->first || ir_is_in_entry_point(m, function->def->id) ||
           ir_is_linked(m, function->def->id);
}

static void check(widener *w, ir_inst *inst, ir_id actual)
{
    bool is_in_signature = inst->op == SpvOpFunction || inst->op == SpvOpFunctionParameter;
    if (!disagrees(w->m, inst->type, actual) ||
        (is_in_signature && keeps_signature(w->m, ir_function_of(inst))))
        return;
    ir_set_type(w->m, inst, generic_in_class(w->m, inst->type, SpvStorageClassGeneric));
    if (is_in_signature)
        ir_update_signature(w->m, &w->arena, ir_function_of(inst));
    VEC_PUSH(&w->arena, &w->widened, inst);
}

static void check_call(widener *w, ir_inst *call)
{
    ir_function *callee = ir_function_at(w->m, ir_callee(call));
    uint32_t i = 1;
    IR_EACH_PARAM(param, callee)
        check(w, param, ir_type_of(w->m, call->ops[i++]));
    check(w, call, callee->def->type);
}

static void check_store(widener *w, const ir_inst *store)
{
    ir_module *m = w->m;
    ir_inst *variable = ir_def(m, ir_pointer(store));
    ir_id pointee = ir_pointee(m, variable->type);
    if (variable->op != SpvOpVariable || !ir_block_of(variable) || variable->count > 1 ||
        !disagrees(m, pointee, ir_type_of(m, ir_stored_value(store))))
        return;
    pointer_uses derived = pointer_uses_of(m, &w->arena, variable, false);
    VEC_EACH(i, &derived.uses)
        if (derived.pointers.count > 1 || !is_load_or_store(&derived.uses.items[i]))
            return;
    ir_set_type(
        m, variable,
        ir_type_pointer(m, SpvStorageClassFunction, generic_in_class(m, pointee, SpvStorageClassGeneric)));
    VEC_PUSH(&w->arena, &w->widened, variable);
}

static void check_inst(widener *w, ir_inst *inst)
{
    const ir_module *m = w->m;
    if (inst->op == SpvOpFunctionCall) {
        check_call(w, inst);
    } else if (inst->op == SpvOpStore) {
        check_store(w, inst);
    } else if (inst->op == SpvOpReturnValue) {
        check(w, ir_function_of(inst)->def, ir_type_of(m, ir_returned_value(inst)));
    } else if (!ir_is_pointer(m, inst->type)) {
        return;
    } else if (inst->op == SpvOpLoad) {
        check(w, inst, ir_pointee_of(m, ir_pointer(inst)));
    } else if (inst->op == SpvOpPhi || inst->op == SpvOpSelect) {
        IR_EACH_ID_OPERAND(i, inst)
            check(w, inst, ir_type_of(m, inst->ops[i]));
    } else if (generic_is_derivation(m, inst->op, ir_word(inst, IR_SOURCE)) &&
               !casts_to_other_class(m, inst)) {
        check(w, inst, ir_type_of(m, ir_source(inst)));
    }
}

void generic_widen(ir_module *m)
{
    widener w = {.m = m, .arena = arena_make(m->pool)};
    IR_EACH_IN_CODE(inst, m)
        check_inst(&w, inst);
    while (w.widened.count) {
        ir_inst_vec users = ir_users(m, &w.arena, VEC_POP(&w.widened)->id);
        VEC_EACH(i, &users)
            if (ir_block_of(users.items[i]))
                check_inst(&w, users.items[i]);
    }
    arena_release(&w.arena);
}

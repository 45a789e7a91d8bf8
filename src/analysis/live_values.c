#include "analysis/live_values.h"

#include "analysis/effects.h"
#include "analysis/origin.h"
#include "analysis/pointer_uses.h"
#include "analysis/roots.h"

typedef struct {
    ir_module *m;
    arena *arena;
    bool all_arguments;
    live_values live;
    ir_inst_vec worklist;
} marker;

static bool is_own_memory(const ir_module *m, const ir_inst *variable)
{
    return variable->op == SpvOpVariable && !ir_is_linked(m, variable->id) &&
           ir_is_private_class(ir_storage_class(variable));
}

ir_id liveness_subject(ir_module *m, const ir_inst *inst)
{
    if ((inst->op != SpvOpStore && inst->op != SpvOpCopyMemory) || inst->count > 2)
        return is_removable(m, inst) ? inst->id : 0;
    const ir_inst *root = origin_root(m, ir_pointer(inst));
    return is_own_memory(m, root) ? root->id : 0;
}

static void mark_result(marker *k, const ir_function *function)
{
    if (bitset_add(k->live.results, function->def->id))
        IR_EACH_BLOCK(block, function)
            VEC_PUSH(k->arena, &k->worklist, ir_terminator(block));
}

static void mark(marker *k, ir_id id)
{
    ir_inst *def = ir_def(k->m, id);
    if (!bitset_add(k->live.values, id))
        return;
    VEC_PUSH(k->arena, &k->worklist, def);
    if (def->op == SpvOpFunctionCall)
        mark_result(k, ir_function_at(k->m, ir_callee(def)));
}

static void mark_arguments(marker *k, const ir_inst *param)
{
    uint32_t index = ir_argument_index(param);
    IR_EACH_USE(use, k->m, ir_function_of(param)->def->id)
        if (use->user->op == SpvOpFunctionCall &&
            bitset_has(k->live.values, ir_function_of(use->user)->def->id))
            mark(k, use->user->ops[index]);
}

static void mark_writes(marker *k, ir_inst *variable)
{
    pointer_uses derived = pointer_uses_of(k->m, k->arena, variable, false);
    VEC_EACH(i, &derived.uses) {
        ir_inst *user = derived.uses.items[i].user;
        if (ir_block_of(user) && liveness_subject(k->m, user) == variable->id)
            VEC_PUSH(k->arena, &k->worklist, user);
    }
}

static void mark_sources(marker *k, ir_inst *inst)
{
    if (inst->op == SpvOpFunctionCall && !k->all_arguments && ir_function_at(k->m, ir_callee(inst))->first)
        return;
    IR_EACH_ID_OPERAND(i, inst)
        mark(k, inst->ops[i]);
    if (inst->op == SpvOpFunctionParameter)
        mark_arguments(k, inst);
    else if (is_own_memory(k->m, inst))
        mark_writes(k, inst);
}

live_values live_values_of(ir_module *m, arena *a, bool all_arguments)
{
    marker k = {m, a, all_arguments, {live_functions(m, a), bitset_make(a, m->bound)}, {0}};
    IR_EACH_FUNCTION(function, m) {
        if (!bitset_has(k.live.values, function->def->id))
            continue;
        if (ir_is_linked(m, function->def->id))
            mark_result(&k, function);
        IR_EACH_IN_FUNCTION(inst, function)
            if (inst->op != SpvOpReturnValue && !ir_is_debug(m, inst) && !liveness_subject(m, inst))
                VEC_PUSH(a, &k.worklist, inst);
    }
    while (k.worklist.count)
        mark_sources(&k, VEC_POP(&k.worklist));
    return k.live;
}

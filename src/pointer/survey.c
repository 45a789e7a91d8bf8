#include "pointer/survey.h"

#include "analysis/roots.h"
#include "pointer/forms.h"

static bool list_has_illegal(const policy *p, const ir_list *list)
{
    IR_EACH(inst, list)
        if (form_is_illegal(p, inst))
            return true;
    return false;
}

static bool is_private_holder(const policy *p, const ir_inst *inst)
{
    return inst->op == SpvOpVariable && ir_storage_class(inst) == SpvStorageClassPrivate &&
           policy_leaves(p, ir_pointee(p->m, inst->type));
}

bool survey_is_spare_type(const policy *p, const ir_inst *inst)
{
    ir_id held = inst->op == SpvOpTypePointer ? ir_pointee_type(inst) : inst->id;
    return ir_op_of(p->m, held) == SpvOpTypeStruct && policy_leaves(p, held) && !ir_first_use(p->m, inst->id);
}

bool survey_finds_illegal(const policy *p)
{
    IR_EACH(inst, &p->m->sections[IR_GLOBALS])
        if (is_private_holder(p, inst) || survey_is_spare_type(p, inst))
            return true;
    IR_EACH_FUNCTION(function, p->m) {
        if (list_has_illegal(p, &function->head))
            return true;
        IR_EACH_BLOCK(block, function)
            if (list_has_illegal(p, &block->insts))
                return true;
    }
    return false;
}

/* Marks the value, and those that it is derived from. */
static void ask_for_path(const policy *p, survey *s, ir_id id)
{
    while (policy_leaves(p, ir_type_of(p->m, id)) && bitset_add(s->needs_path, id) &&
           form_derives(p->m, ir_def(p->m, id))) {
        const ir_inst *def = ir_def(p->m, id);
        if (def->op == SpvOpSampledImage)
            ask_for_path(p, s, ir_sampler(def)); /* A sampler is never made from a sampled image. */
        id = ir_source(def);
    }
}

static void survey_call(const policy *p, survey *s, const ir_inst *call)
{
    ir_id caller = ir_function_of(call)->def->id;
    if (bitset_has(s->illegal, ir_callee(call)))
        bitset_add(s->illegal, caller);
    if (bitset_has(s->holds_private, ir_callee(call)))
        bitset_add(s->holds_private, caller);
    uint32_t i = 1;
    IR_EACH_PARAM(param, ir_function_at(p->m, ir_callee(call))) {
        if (bitset_has(s->needs_path, param->id))
            ask_for_path(p, s, call->ops[i]);
        i++;
    }
}

static void survey_list(const policy *p, survey *s, const ir_list *list)
{
    IR_EACH(inst, list) {
        s->compares_pointers |= form_compares_pointers(inst);
        if (inst->op == SpvOpFunctionCall)
            survey_call(p, s, inst);
        if (!form_is_illegal(p, inst))
            continue;
        bitset_add(s->illegal, list->function->def->id);
        if (inst->op == SpvOpFunctionParameter)
            bitset_add(s->needs_path, inst->id);
        IR_EACH_ID_OPERAND(i, inst)
            if (inst->op != SpvOpFunctionCall ||
                (i > 0 && !form_is_legal_argument(p, inst->ops[i], callee_param_type(p->m, inst, i - 1))))
                ask_for_path(p, s, inst->ops[i]);
    }
}

survey survey_module(const policy *p, arena *a)
{
    ir_module *m = p->m;
    survey s = {.calls = call_graph_make(m, a)};
    s.needs_path = bitset_make(a, m->bound);
    s.illegal = bitset_make(a, m->bound);
    s.holds_private = bitset_make(a, m->bound);
    s.live = live_functions(m, a);
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (is_private_holder(p, global))
            IR_EACH_USE(use, m, global->id)
                if (ir_function_of(use->user))
                    bitset_add(s.holds_private, ir_function_of(use->user)->def->id);
    for (uint32_t i = 0; i < s.calls.count; i++) {
        const ir_function *function = s.calls.nodes[i].function;
        survey_list(p, &s, &function->head);
        IR_EACH_BLOCK(block, function)
            survey_list(p, &s, &block->insts);
    }

    return s;
}

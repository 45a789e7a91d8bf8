/* Removes the pointer parameters that WGSL forbids: those that a call makes alias each other, or a global
 * variable that the callee may use too.
 *
 *   Before:  f(&v, &v);  g(&global);      After:  f1(&v);  g1();
 *
 * In the clone f1 one parameter stands for both, and g1 names the global. */
#include "analysis/origin.h"
#include "lower/webgpu/webgpu.h"
#include "transform/clone.h"
#include "transform/dead_code.h"

/* What becomes of a parameter in a clone. With both 0 it stays. */
typedef struct {
    ir_id global;
    uint32_t twin; /* The operand of the call that passes the same variable first. */
} replacement;

typedef struct {
    pass_context *c;
    interner variants;      /* Of a callee and its parameters' replacements. */
    ir_function_vec clones; /* By that number, less one. */
    ir_function_vec work;
} separator;

/* `marks` remembers the answer for a global, plus one. */
static bool is_used_in_several_functions(pass_context *c, ir_id global)
{
    if (pass_mark(c, global))
        return pass_mark(c, global) - 1;
    const ir_function *first = NULL;
    bool has_several = false;
    IR_EACH_USE(use, c->m, global) {
        const ir_function *function = ir_function_of(use->user);
        has_several |= function && first && function != first;
        first = first ? first : function;
    }
    pass_set_mark(c, global, 1U + has_several);
    return has_several;
}

static replacement replacement_for(pass_context *c, const ir_inst *call, uint32_t argument)
{
    const ir_module *m = c->m;
    if (!ir_points_to_private(m, call->ops[argument]))
        return (replacement){0};
    const ir_inst *root = origin_root(m, call->ops[argument]);
    if (root->type != ir_type_of(m, call->ops[argument]))
        return (replacement){0};
    if (!ir_function_of(root) && ir_is_variable(root) && is_used_in_several_functions(c, root->id))
        return (replacement){.global = root->id};
    for (uint32_t i = IR_CALLEE + 1; i < argument; i++)
        if (ir_type_of(m, call->ops[i]) == root->type && origin_root(m, call->ops[i]) == root)
            return (replacement){.twin = i};
    return (replacement){0};
}

/* `replacements` goes by the operands of the call. */
static ir_function *make_clone(pass_context *c, const ir_inst *call, const replacement *replacements)
{
    ir_module *m = c->m;
    ir_function *callee = ir_function_at(m, ir_callee(call));
    map ids = {0};
    ir_function *clone = ir_clone_function(m, callee, callee, &c->scratch, &ids);
    c->clones++;
    ir_id *parameters = ARENA_ARRAY(&c->scratch, ir_id, call->count);
    uint32_t count = IR_CALLEE + 1;
    IR_EACH_PARAM(parameter, clone)
        parameters[count++] = parameter->id;
    for (uint32_t i = IR_CALLEE + 1; i < count; i++)
        if (replacements[i].global || replacements[i].twin)
            ir_replace(m, ir_def(m, parameters[i]),
                       replacements[i].global ? replacements[i].global : parameters[replacements[i].twin]);
    ir_update_signature(m, &c->scratch, clone);
    return clone;
}

static void separate_call(separator *s, ir_inst *call)
{
    pass_context *c = s->c;
    replacement *replacements = ARENA_ARRAY(&c->scratch, replacement, call->count);
    u32_vec key = {0}, kept = {0};
    VEC_PUSH(&c->scratch, &key, ir_callee(call));
    VEC_PUSH(&c->scratch, &kept, ir_callee(call));
    for (uint32_t i = IR_CALLEE + 1; i < call->count; i++) {
        replacements[i] = replacement_for(c, call, i);
        u32_vec_append(&c->scratch, &key, WORDS(replacements[i].global, replacements[i].twin));
        if (!replacements[i].global && !replacements[i].twin)
            VEC_PUSH(&c->scratch, &kept, call->ops[i]);
    }
    if (kept.count == call->count || !ir_function_at(c->m, ir_callee(call))->first)
        return;
    uint32_t number = interner_add(&c->scratch, &s->variants, key.items, key.count);
    if (number > s->clones.count) {
        if (!check_clone_budget(c, 1, call, "pass each variable once"))
            return;
        ir_function *clone = make_clone(c, call, replacements);
        VEC_PUSH(&c->scratch, &s->clones, clone);
        VEC_PUSH(&c->scratch, &s->work, clone);
    }
    kept.items[IR_CALLEE] = s->clones.items[number - 1]->def->id;
    ir_rewrite(c->m, call, SpvOpFunctionCall, call->type, kept.items, kept.count);
    c->m->rewrites++;
}

static void separate_arguments(pass_context *c)
{
    separator s = {.c = c};
    IR_EACH_FUNCTION(function, c->m)
        VEC_PUSH(&c->scratch, &s.work, function);
    while (s.work.count && !ir_failed(c->m)) {
        const ir_function *function = VEC_POP(&s.work);
        IR_EACH_IN_FUNCTION(inst, function)
            if (inst->op == SpvOpFunctionCall)
                separate_call(&s, inst);
    }
    if (s.clones.count && !ir_failed(c->m))
        remove_dead_functions(c);
}

static bool applies(const pass_context *c)
{
    return is_shader(c) && ir_may_hold(c->m, SpvOpFunctionParameter);
}

const pass pass_aliased_arguments = {
    {"aliased-arguments", NULL, "clones the functions whose pointer arguments alias"},
    .selection = PASS_ON_REQUEST,
    .applies = applies,
    .run = separate_arguments,
};

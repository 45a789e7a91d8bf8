#include "analysis/observed.h"

#include "analysis/origin.h"

typedef struct {
    const ir_module *m;
    arena *arena;
    map *seen;
    u32_vec pending;
} search;

static void follow(search *s, ir_id id)
{
    if (!map_get(s->seen, id))
        VEC_PUSH(s->arena, &s->pending, id);
    map_put(s->arena, s->seen, id, 1);
}

static bool is_own_memory(const ir_inst *root)
{
    return root->op == SpvOpVariable && root->ops[0] == SpvStorageClassFunction;
}

/* Follows the value into the user, and says whether it ends there in something that shows. A function's id
 * stands for its results. */
static bool shows(search *s, const ir_use *use)
{
    const ir_inst *user = use->user;
    int operand = ir_use_index(use);
    if (user->op == SpvOpStore) {
        const ir_inst *root = origin_root(s->m, user->ops[0]);
        follow(s, root->id);
        return !is_own_memory(root);
    }
    if (user->op == SpvOpReturnValue) {
        ir_id function = ir_function_of(user)->def->id;
        follow(s, function);
        return ir_is_linked(s->m, function);
    }
    if (user->op == SpvOpFunctionCall && operand > 0) {
        const ir_function *callee = ir_function_at(s->m, user->ops[0]);
        IR_EACH_PARAM(param, callee)
            if (!--operand)
                follow(s, param->id);
        return !callee->first;
    }
    if (ir_is_debug_info(s->m, user))
        return false;
    follow(s, user->id);
    return user->op != SpvOpFunctionCall && !ir_is_removable(s->m, user);
}

bool is_observed(const ir_module *m, arena *a, map *unobserved, ir_id value)
{
    search s = {.m = m, .arena = a, .seen = unobserved};
    follow(&s, value);
    VEC_EACH(i, &s.pending)
        IR_EACH_USE(use, m, s.pending.items[i])
            if (shows(&s, use))
                return true;
    return false;
}

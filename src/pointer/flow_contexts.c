/* Contexts by their keys, and the names that access paths have on the two sides of a call. */
#include "pointer/flow.h"

static path_id passed_root(flow *f, const u32_vec *roots, uint32_t i)
{
    const access_path *s = path_at(&f->paths, roots->items[i]);
    return path_make(&f->paths,
                     (access_path){.op = PATH_PASSED, .word = i, .type = s->type, .aliased = s->aliased});
}

/* With a `site`, uniform indices forget where they were formed, so that callers share the callee. */
static path_id rename_inward(flow *f, const u32_vec *roots, uint32_t site, path_id id)
{
    access_path s = *path_at(&f->paths, id);
    if (!s.is_local && !(site && s.has_uniform_index))
        return id;
    if (s.op == PATH_LOCAL || s.op == PATH_PASSED)
        return passed_root(f, roots, u32_vec_find(roots, id));
    s.parent = rename_inward(f, roots, site, s.parent);
    s.other = rename_inward(f, roots, site, s.other);
    if (site && s.site) {
        s.site = site;
        s.via = 0;
    }
    return path_make(&f->paths, s);
}

path_id flow_path_in_callee(flow *f, const binding *call, uint32_t i, path_set set, path_id id)
{
    /* The site stands for argument `i`. It counts down from the top, so as not to collide with an id. */
    return rename_inward(f, &call->roots, set_needs_selector(&f->paths, set) ? 0 : UINT32_MAX - i, id);
}

path_id flow_path_in_caller(flow *f, const binding *call, ir_id call_id, path_id id)
{
    access_path s = *path_at(&f->paths, id);
    if (!s.is_local && !s.has_uniform_index)
        return id;
    if (s.op == PATH_PASSED)
        return call->roots.items[s.word];
    s.parent = flow_path_in_caller(f, call, call_id, s.parent);
    s.other = flow_path_in_caller(f, call, call_id, s.other);
    s.via = s.site ? call_id : 0;
    return path_make(&f->paths, s);
}

static context *make_context(flow *f, ir_function *function, const u32_vec *roots)
{
    context *c = ARENA_NEW(&f->round, context);
    c->function = function;
    c->signature = ir_def(f->m, ir_function_type(function->def));
    c->entry_context = f->key.entry_context;
    path_set *next = arena_copy(&f->round, f->key.sets.items, f->key.sets.count, sizeof *next);
    c->arguments = ARENA_ARRAY(&f->round, path_set *, c->signature->count);
    uint32_t i = 0;
    IR_EACH_PARAM(param, function) {
        uint32_t count = policy_leaves(f->policy, param->type);
        c->arguments[i++] = count && *next != AS_IT_IS ? next : NULL;
        next += count && *next == AS_IT_IS ? 1 : count;
    }
    VEC_EACH(root, roots) {
        VEC_PUSH(&f->round, &c->roots, passed_root(f, roots, root));
        if (path_is_holder(&f->paths, roots->items[root]))
            flow_add_holder(f, c, VEC_LAST(&c->roots));
    }
    c->root_cells = c->cells;
    c->on_entry = next;
    c->on_return = ARENA_ARRAY(&f->round, path_set, c->root_cells);
    c->result = ARENA_ARRAY(&f->round, path_set, policy_leaves(f->policy, function->def->type));
    c->root_escapes = ARENA_ARRAY(&f->round, bool, roots->count);
    return c;
}

context *flow_find_context(flow *f, ir_function *function, const u32_vec *roots)
{
    f->work += 2 + f->key.sets.count;
    uint32_t sets = interner_add(&f->round, &f->key_sets, f->key.sets.items, f->key.sets.count);
    uint32_t number =
        interner_add(&f->round, &f->context_keys, WORDS(f->key.function, f->key.entry_context, sets));
    if (number > f->contexts.count)
        VEC_PUSH(&f->round, &f->contexts, make_context(f, function, roots));
    return f->contexts.items[number - 1];
}

void flow_start_key(flow *f, ir_id function, uint32_t entry_context)
{
    f->key.function = function;
    f->key.entry_context = bitset_has(f->survey->holds_private, function) ? entry_context : 0;
    f->key.sets.count = 0;
}

context *flow_root_context(flow *f, ir_function *function, uint32_t entry_context)
{
    flow_start_key(f, function->def->id, entry_context);
    IR_EACH_PARAM(param, function)
        if (policy_leaves(f->policy, param->type))
            VEC_PUSH(f->arena, &f->key.sets, AS_IT_IS);
    return flow_find_context(f, function, &(u32_vec){0});
}

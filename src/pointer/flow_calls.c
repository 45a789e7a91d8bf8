/* How access paths cross calls: which context a call goes to, and what comes back. */
#include "pointer/flow.h"

#include "pointer/diagnose.h"
#include "pointer/forms.h"
#include "transform/clone.h"

typedef struct argument {
    const ir_inst *param;
    fact value;
    bool goes_as_it_is;
} argument;

typedef struct {
    flow *f;
    context *caller;
    const ir_inst *inst;
    binding *call;
} call_site;

static bool can_go_as_it_is(flow *f, const ir_inst *param, fact value)
{
    if (bitset_has(f->survey->needs_path, param->id) || set_members(&f->paths, value.sets[0]).count != 1)
        return false;
    const access_path *s = path_at(&f->paths, set_members(&f->paths, value.sets[0]).words[0]);
    if (s->op == PATH_GLOBAL || s->op == PATH_PASSED ||
        (s->op == PATH_LOCAL && form_is_legal_argument(f->policy, s->word, param->type)))
        return s->type == param->type;
    ir_id declared = s->is_handle ? param->type : ir_pointee(f->m, param->type);
    return value.is_direct && form_is_legal_argument(f->policy, value.id, param->type) &&
           s->target == declared && s->storage == ir_storage_of(f->m, param->type);
}

static bool can_be_passed(const flow *f, const access_path *root)
{
    return root->op == PATH_PASSED || root->is_handle ||
           root->storage == SpvStorageClassPhysicalStorageBuffer ||
           ir_op_of(f->m, root->word) == SpvOpVariable ||
           form_is_legal_argument(f->policy, root->word, root->type);
}

static void collect_root(call_site *site, path_id id)
{
    flow *f = site->f;
    path_id root = path_at(&f->paths, id)->root;
    const access_path *s = path_at(&f->paths, root);
    if (!id || u32_vec_contains(&f->path_roots, root))
        return;
    f->work += f->path_roots.count;
    if (s->is_local || policy_may_pass(f->policy, s->type))
        VEC_PUSH(f->arena, &f->path_roots, root);
    if (s->is_local && !can_be_passed(f, s))
        diagnose_opaque(f->m, site->inst, s->word, "passed to a function");
    if (s->is_local)
        VEC_PUSH(&f->round, &site->call->roots, root);
}

static void collect_roots(call_site *site, const argument *arg)
{
    word_span members = set_members(&site->f->paths, arg->value.sets[0]);
    for (uint32_t i = 0; i < members.count; i++) {
        collect_root(site, members.words[i]);
        collect_root(site, path_at(&site->f->paths, members.words[i])->other);
    }
}

/* Parameters are assumed not to alias, so a variable is passed unchanged only if no other argument points
 * into it. */
static void choose_ways(call_site *site)
{
    flow *f = site->f;
    VEC_EACH(i, &f->arguments) {
        argument *arg = &f->arguments.items[i];
        arg->goes_as_it_is = !arg->value.count || can_go_as_it_is(f, arg->param, arg->value);
        if (!arg->goes_as_it_is && policy_is_leaf(f->policy, arg->param->type))
            collect_roots(site, arg);
    }
    VEC_EACH(i, &f->arguments) {
        argument *arg = &f->arguments.items[i];
        if (!arg->value.count || !arg->goes_as_it_is)
            continue;
        const access_path *s = path_at(&f->paths, set_members(&f->paths, arg->value.sets[0]).words[0]);
        if (!s->is_handle && s->storage != SpvStorageClassUniformConstant)
            arg->goes_as_it_is = !u32_vec_contains(&f->path_roots, s->root);
    }
}

static void add_set_to_key(call_site *site, path_set set)
{
    flow *f = site->f;
    word_span members = set_members(&f->paths, set);
    for (uint32_t i = 0; i < members.count; i++) {
        path_id root = path_at(&f->paths, members.words[i])->root;
        if (path_is_holder(&f->paths, root) && !path_at(&f->paths, root)->is_local)
            f->key.entry_context = site->caller->entry_context;
    }
    VEC_PUSH(f->arena, &f->key.sets, set);
}

static void add_argument_to_key(call_site *site, uint32_t i)
{
    flow *f = site->f;
    const argument *arg = &f->arguments.items[i];
    if (arg->goes_as_it_is) {
        VEC_PUSH(f->arena, &f->key.sets, AS_IT_IS);
    } else if (policy_is_leaf(f->policy, arg->param->type)) {
        word_span members = set_members(&f->paths, arg->value.sets[0]);
        f->found.count = 0;
        for (uint32_t j = 0; j < members.count; j++)
            VEC_PUSH(f->arena, &f->found,
                     flow_path_in_callee(f, site->call, i, arg->value.sets[0], members.words[j]));
        add_set_to_key(site, set_from(&f->paths, &f->found));
    } else {
        for (uint32_t leaf = 0; leaf < arg->value.count; leaf++)
            add_set_to_key(site, flow_escape(f, site->caller, site->inst, arg->value.sets[leaf]));
    }
}

/* The caller's cells of a root that it passes; none where that is no holder. */
static path_set *cells_of(call_site *site, uint32_t root, uint32_t *count)
{
    path_id id = site->call->roots.items[root];
    uint32_t first = map_get(&site->caller->first_cell, id);
    *count = first ? policy_leaves(site->f->policy, path_at(&site->f->paths, id)->target) : 0;
    if (!first && path_is_holder(&site->f->paths, id))
        diagnose_opaque(site->f->m, site->inst, path_at(&site->f->paths, id)->word, "used to hold another");
    return first ? site->caller->state + first - 1 : NULL;
}

static context *find_callee(call_site *site, ir_function *callee)
{
    flow *f = site->f;
    flow_start_key(f, callee->def->id, site->caller->entry_context);
    VEC_EACH(i, &f->arguments)
        if (f->arguments.items[i].value.count)
            add_argument_to_key(site, i);
    VEC_EACH(root, &site->call->roots) {
        uint32_t count;
        const path_set *cells = cells_of(site, root, &count);
        for (uint32_t i = 0; i < count; i++)
            add_set_to_key(site, flow_escape(f, site->caller, site->inst, cells[i]));
    }
    return ir_failed(f->m) ? NULL : flow_find_context(f, callee, &site->call->roots);
}

static void take_back(call_site *site, fact *own)
{
    flow *f = site->f;
    const context *callee = site->call->callee;
    const path_set *returned = callee->on_return;
    VEC_EACH(root, &site->call->roots) {
        uint32_t count;
        path_set *cells = cells_of(site, root, &count);
        for (uint32_t i = 0; i < count; i++, returned++) {
            if (site->caller->ignores_order || !callee->can_return)
                flow_grow(f, site->caller, &cells[i], *returned);
            else
                cells[i] = *returned;
        }
        if (callee->root_escapes[root])
            flow_escape_root(f, site->caller, site->inst, site->call->roots.items[root]);
    }
    ir_id type = callee->function->def->type;
    fact result = {.id = own->id, .sets = callee->result, .count = policy_leaves(f->policy, type)};
    path_set renamed;
    if (policy_is_leaf(f->policy, type)) {
        word_span members = set_members(&f->paths, callee->result[0]);
        f->found.count = 0;
        for (uint32_t i = 0; i < members.count; i++)
            VEC_PUSH(f->arena, &f->found, flow_path_in_caller(f, site->call, own->id, members.words[i]));
        renamed = set_from(&f->paths, &f->found);
        result.sets = &renamed;
    }
    flow_add(f, site->caller, site->inst, own->sets, policy_leaves(f->policy, site->inst->type), result);
}

static void read_arguments(call_site *site, const ir_function *callee)
{
    flow *f = site->f;
    IR_EACH_PARAM(param, callee) {
        ir_id id = site->inst->ops[1 + f->arguments.count];
        uint32_t count = policy_leaves(f->policy, param->type);
        fact value = count ? flow_value(f, site->caller, id) : (fact){.id = id};
        if (value.count != count || (!count && policy_leaves(f->policy, ir_type_of(f->m, id))))
            diagnose_mismatch(f->m, site->inst, id);
        VEC_PUSH(f->arena, &f->arguments, (argument){param, value, true});
    }
}

/* The first argument that the callee cannot take without a change to its signature, or 0. */
static ir_id find_changed_argument(const call_site *site)
{
    VEC_EACH(i, &site->f->arguments) {
        const argument *arg = &site->f->arguments.items[i];
        if (!arg->goes_as_it_is && !form_is_legal_argument(site->f->policy, arg->value.id, arg->param->type))
            return arg->value.id;
    }
    return 0;
}

static bool check_callee(call_site *site, const context *callee)
{
    flow *f = site->f;
    ir_id changed = find_changed_argument(site);
    bool gives_back = callee->root_cells || policy_leaves(f->policy, callee->function->def->type);
    bool is_in_cycle = call_graph_node(&f->survey->calls, callee->function->def->id)->is_recursive &&
                       call_graph_node(&f->survey->calls, site->caller->function->def->id)->is_recursive;
    if ((is_in_cycle && changed) || (callee->status == CONTEXT_OPEN && gives_back))
        return diagnose(f->m, FAULT_RECURSION, site->inst, changed ? changed : site->inst->id);
    VEC_EACH(i, &f->arguments)
        if (!callee->function->first && !f->arguments.items[i].goes_as_it_is)
            return diagnose(f->m, FAULT_IMPORT, site->inst, f->arguments.items[i].value.id);
    if (!callee->function->first && gives_back)
        return diagnose(f->m, FAULT_IMPORT, site->inst, site->inst->id);
    return f->contexts.count <= f->survey->calls.count ||
           check_clone_budget(f->pass, f->contexts.count - f->survey->calls.count, site->inst,
                              "pass fewer combinations of resources");
}

context *flow_call(flow *f, context *c, const ir_inst *inst)
{
    fact *own = flow_define(f, c, inst);
    own->call = own->call ? own->call : ARENA_NEW(&f->round, binding);
    own->call->roots.count = f->arguments.count = f->path_roots.count = 0;
    call_site site = {.f = f, .caller = c, .inst = inst, .call = own->call};
    ir_function *function = ir_function_at(f->m, ir_callee(inst));
    read_arguments(&site, function);
    if (ir_failed(f->m))
        return NULL;
    choose_ways(&site);
    context *callee = own->call->callee = find_callee(&site, function);
    if (!callee || !check_callee(&site, callee))
        return NULL;
    if (callee->status == CONTEXT_NEW)
        return callee;
    take_back(&site, own);
    if (callee->private_stores.count || callee->storing_callees.count)
        VEC_PUSH(&f->round, &c->storing_callees, callee);
    return NULL;
}

/* What loads and stores do to the access paths in holders. */
#include "pointer/flow.h"

#include "pointer/diagnose.h"

typedef struct private_holder {
    path_set *cells;
    uint32_t read_in_round;
} private_holder;

static uint32_t count_cells(flow *f, path_id root)
{
    const access_path *s = path_at(&f->paths, root);
    uint32_t count = policy_leaves(f->policy, s->target);
    if (count > POLICY_MAX_LEAVES)
        diagnose_too_many_leaves(f->m, s->op == PATH_PASSED ? NULL : ir_def(f->m, s->word), "variable");
    return count;
}

void flow_add_holder(flow *f, context *c, path_id root)
{
    map_put(&f->round, &c->first_cell, root, c->cells + 1);
    c->cells += count_cells(f, root);
}

static private_holder *find_private(flow *f, context *c, path_id root)
{
    uint32_t index = map_get(&f->private_index, map_pair(c->entry_context, root));
    if (index)
        return f->privates.items[index - 1];
    uint32_t count = count_cells(f, root);
    private_holder *holder = ARENA_NEW(f->arena, private_holder);
    holder->cells = ARENA_ARRAY(f->arena, path_set, count);
    VEC_PUSH(f->arena, &f->privates, holder);
    map_put(f->arena, &f->private_index, map_pair(c->entry_context, root), f->privates.count);
    const ir_inst *variable = ir_def(f->m, path_at(&f->paths, root)->word);
    if (variable->op == SpvOpVariable && variable->count > 1)
        flow_add(f, c, variable, holder->cells, count, flow_value(f, c, ir_initializer(variable)));
    return holder;
}

/* Fills `f->offsets` with where, among its root's cells, the pointee may start. Returns whether that is one
 * object alone. */
static bool find_offsets(flow *f, path_id id)
{
    const access_path *s = path_at(&f->paths, id);
    if (!s->parent) {
        f->offsets.count = 0;
        VEC_PUSH(f->arena, &f->offsets, 0);
        return true;
    }
    bool is_exact = find_offsets(f, s->parent);
    ir_id type = path_at(&f->paths, s->parent)->target;
    uint32_t count = f->offsets.count;
    if (s->op == PATH_MEMBER) {
        VEC_EACH(i, &f->offsets)
            f->offsets.items[i] += policy_leaf_offset(f->policy, type, s->word);
        return is_exact;
    }
    for (uint32_t element = 1; policy_is_spread(f->policy, type) && element < ir_member_count(f->m, type);
         element++)
        for (uint32_t i = 0; i < count; i++)
            VEC_PUSH(f->arena, &f->offsets,
                     f->offsets.items[i] + policy_leaf_offset(f->policy, type, element));
    return false;
}

/* The cells of the pointer's root, or NULL after a diagnostic. */
static path_set *find_cells(flow *f, context *c, const ir_inst *inst, path_id pointer,
                            private_holder **holder)
{
    path_id root = path_at(&f->paths, pointer)->root;
    uint32_t first = map_get(&c->first_cell, root);
    *holder = NULL;
    if (first)
        return c->state + first - 1;
    if (path_at(&f->paths, root)->op == PATH_GLOBAL) {
        *holder = find_private(f, c, root);
        return ir_failed(f->m) ? NULL : (*holder)->cells;
    }
    diagnose_opaque(f->m, inst, ir_word(inst, IR_POINTER), "used to hold another");
    return NULL;
}

static void load_cells(flow *f, context *c, const ir_inst *load, path_id pointer, fact *own)
{
    private_holder *holder;
    const path_set *cells = find_cells(f, c, load, pointer, &holder);
    if (!cells)
        return;
    if (holder)
        holder->read_in_round = f->round_number;
    find_offsets(f, pointer);
    VEC_EACH(i, &f->offsets)
        for (uint32_t leaf = 0; leaf < own->count; leaf++)
            flow_grow(f, c, &own->sets[leaf], cells[f->offsets.items[i] + leaf]);
}

/* Loads the handles in `type` from the descriptors that `pointer` points to. */
static void load_descriptors(flow *f, context *c, const ir_inst *load, path_id pointer, ir_id type,
                             path_set *sets)
{
    enum { MAX_COPIED_DESCRIPTORS = 4096 };
    if (ir_is_handle(f->m, type)) {
        flow_grow(f, c, sets, set_of(&f->paths, path_load(&f->paths, pointer, type)));
        return;
    }
    uint32_t count = ir_member_count(f->m, type);
    if (ir_is_pointer(f->m, type)) {
        diagnose_pointer_in_memory(f->m, load, ir_pointer(load), path_at(&f->paths, pointer)->storage);
    } else if (!count || count > MAX_COPIED_DESCRIPTORS ||
               set_members(&f->paths, *sets).count > MAX_COPIED_DESCRIPTORS) {
        ir_error(f->m, DIAG_LIMIT, load,
                 "this copies an array of descriptors whose length is open, or past the limit of %d",
                 MAX_COPIED_DESCRIPTORS);
        diag_hint(f->m->diag, "index the descriptor array itself, or do not assign to elements of its copy");
    }
    for (uint32_t i = 0; i < count && !ir_failed(f->m); i++) {
        ir_id member = ir_member_type(f->m, type, i);
        if (policy_leaves(f->policy, member))
            load_descriptors(f, c, load, path_member(&f->paths, pointer, i), member,
                             sets + policy_leaf_offset(f->policy, type, i));
    }
}

/* Whether the pointer's access paths are all of descriptors, so that a handle is loaded by loading it again.
 */
static bool points_to_descriptors(const flow *f, path_set set)
{
    word_span members = set_members(&f->paths, set);
    for (uint32_t i = 0; i < members.count; i++)
        if (ir_is_private_class(path_at(&f->paths, members.words[i])->storage))
            return false;
    return true;
}

/* Whether a value of `count` leaves fits what the access path points to. An untyped pointer fits anything. */
static bool fits(flow *f, const ir_inst *inst, path_id pointer, uint32_t count)
{
    const access_path *s = path_at(&f->paths, pointer);
    bool is_untyped = !s->target && !ir_is_private_class(s->storage);
    if (!s->is_handle && (is_untyped || policy_leaves(f->policy, s->target) == count))
        return true;
    return diagnose_mismatch(f->m, inst, ir_word(inst, IR_POINTER));
}

void flow_load(flow *f, context *c, const ir_inst *load)
{
    fact *own = flow_define(f, c, load);
    fact pointer = flow_value(f, c, ir_pointer(load));
    word_span members = set_members(&f->paths, pointer.sets[0]);
    for (uint32_t i = 0; i < members.count && !ir_failed(f->m); i++) {
        const access_path *s = path_at(&f->paths, members.words[i]);
        if (!members.words[i] || !fits(f, load, members.words[i], own->count))
            continue;
        if (ir_is_private_class(s->storage))
            load_cells(f, c, load, members.words[i], own);
        else
            load_descriptors(f, c, load, members.words[i], s->target ? s->target : load->type, own->sets);
    }
    bool is_loaded_again = ir_is_handle(f->m, load->type) && points_to_descriptors(f, pointer.sets[0]);
    own->is_direct = is_loaded_again && pointer.is_direct;
    if (!is_loaded_again)
        flow_keep(f, load, *own, true);
}

bool flow_stores_carrier(const flow *f, const ir_inst *inst)
{
    return inst->op == SpvOpStore && (policy_leaves(f->policy, ir_type_of(f->m, ir_stored_value(inst))) ||
                                      policy_leaves(f->policy, ir_pointee_of(f->m, ir_pointer(inst))));
}

static void store_cells(flow *f, context *c, const ir_inst *inst, path_id pointer, fact value,
                        bool is_only_target)
{
    private_holder *holder;
    path_set *cells = find_cells(f, c, inst, pointer, &holder);
    if (!cells)
        return;
    bool replaces = find_offsets(f, pointer) && is_only_target && !holder && !c->ignores_order;
    for (uint32_t leaf = 0; leaf < value.count; leaf++) {
        path_set set = holder ? flow_escape(f, c, inst, value.sets[leaf]) : value.sets[leaf];
        VEC_EACH(i, &f->offsets) {
            path_set *cell = &cells[f->offsets.items[i] + leaf];
            path_set stored = replaces ? set : set_union(&f->paths, *cell, set);
            if (stored != *cell && holder)
                f->needs_another_round |= holder->read_in_round == f->round_number;
            c->has_grown |= stored != *cell && c->ignores_order;
            *cell = stored;
            if (holder)
                VEC_PUSH(
                    &f->round, &c->private_stores,
                    interner_add(f->arena, &f->stores,
                                 WORDS(path_at(&f->paths, pointer)->root, (uint32_t)(cell - cells), set)));
        }
    }
}

void flow_store(flow *f, context *c, const ir_inst *inst, fact pointer, fact value)
{
    flow_keep(f, inst, value, true);
    word_span members = set_members(&f->paths, pointer.sets[0]);
    for (uint32_t i = 0; i < members.count && !ir_failed(f->m); i++) {
        SpvStorageClass storage = path_at(&f->paths, members.words[i])->storage;
        if (!members.words[i])
            continue;
        if (!ir_is_private_class(storage))
            diagnose_pointer_in_memory(f->m, inst, value.id, storage);
        else if (fits(f, inst, members.words[i], value.count))
            store_cells(f, c, inst, members.words[i], value, members.count == 1);
    }
}

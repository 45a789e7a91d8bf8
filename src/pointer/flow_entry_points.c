/* Which entry points may share the functions that read Private holders. */
#include "pointer/flow.h"

/* What the context and its callees store in Private holders: sorted, and each once. */
static u32_vec stores_under(flow *f, context *root, uint32_t visit)
{
    u32_vec stores = {0};
    context_vec work = {0};
    VEC_PUSH(&f->round, &work, root);
    while (work.count) {
        context *c = VEC_POP(&work);
        if (c->visit == visit)
            continue;
        c->visit = visit;
        u32_vec_append(&f->round, &stores, c->private_stores.items, c->private_stores.count);
        VEC_EACH(i, &c->storing_callees)
            VEC_PUSH(&f->round, &work, c->storing_callees.items[i]);
    }
    u32_vec_sort_unique(&stores);
    return stores;
}

bool flow_group_entry_points(flow *f)
{
    if (!f->privates.count)
        return false;
    interner groups = {0};
    const call_graph *calls = &f->survey->calls;
    for (uint32_t i = 0; i < calls->count && ir_failed(f->m); i++) {
        ir_id id = calls->nodes[i].function->def->id;
        if (calls->nodes[i].is_entry_point)
            map_put(f->arena, &f->entry_contexts, id, interner_add(&f->round, &groups, &id, 1));
    }
    for (uint32_t i = 0; i < f->live.count && !ir_failed(f->m); i++) {
        context *c = f->live.items[i];
        if (!c->is_root || !c->is_called_by_live_code)
            continue;
        u32_vec stores = stores_under(f, c, i + 1);
        map_put(f->arena, &f->entry_contexts, c->function->def->id,
                interner_add(&f->round, &groups, stores.items, stores.count));
    }
    return groups.spans.count > 1;
}

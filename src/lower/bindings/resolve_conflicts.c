/* Renumbers bindings until no entry point uses two resources at one. Within a set they keep their order, with
 * a sampler after the image whose binding it shared, and each moves up only as far as it must. */
#include "analysis/calls.h"
#include "analysis/resources.h"
#include "transform/descriptors.h"
#include "transform/pass.h"

#include <stdlib.h>

typedef struct {
    resource resource;
    bool is_sampler;
} ranked;

static int by_rank(const void *a, const void *b)
{
    const ranked *x = a, *y = b;
    int order = compare_u32(x->resource.set, y->resource.set);
    order = order ? order : compare_u32(x->resource.binding, y->resource.binding);
    order = order ? order : compare_u32(x->is_sampler, y->is_sampler);
    return order ? order : compare_u32(x->resource.variable->id, y->resource.variable->id);
}

typedef struct {
    map functions;         /* Those that it reaches. */
    const resource *below; /* The last resource so far that it uses. */
} entry_state;

static bool is_used_by(const ir_module *m, const resource *r, const entry_state *entry)
{
    IR_EACH_USE(use, m, r->variable->id)
        if (ir_block_of(use->user) && map_get(&entry->functions, ir_function_of(use->user)->def->id))
            return true;
    return false;
}

static void resolve_conflicts(pass_context *c)
{
    ir_module *m = c->m;
    arena *a = &c->arena;
    resource_vec resources = resources_with_untyped(m, a);
    ranked *order = ARENA_ARRAY(a, ranked, resources.count);
    VEC_EACH(i, &resources)
        order[i] = (ranked){resources.items[i], ir_op_of(m, resources.items[i].element) == SpvOpTypeSampler};
    qsort(order, resources.count, sizeof *order, by_rank);

    call_graph graph = call_graph_make(m, a);
    VEC(entry_state) entries = {0};
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS]) {
        VEC_PUSH(a, &entries, (entry_state){0});
        ir_function_vec reached = call_graph_reach(&graph, a, ir_entry_function(entry_point));
        VEC_EACH(i, &reached)
            map_put(a, &VEC_LAST(&entries).functions, reached.items[i]->def->id, 1);
    }
    VEC_EACH(i, &resources) {
        resource *r = &order[i].resource;
        VEC_EACH(k, &entries) {
            entry_state *entry = &entries.items[k];
            if (!is_used_by(m, r, entry))
                continue;
            if (entry->below && entry->below->set == r->set && entry->below->binding >= r->binding)
                r->binding = entry->below->binding + 1;
            entry->below = r;
        }
        set_binding(m, r->variable->id, r->binding);
    }
}

const pass pass_resolve_binding_conflicts = {
    {"resolve-binding-conflicts", NULL, "renumbers bindings until each resource has its own"},
    .selection = PASS_ON_REQUEST,
    .run = resolve_conflicts,
};

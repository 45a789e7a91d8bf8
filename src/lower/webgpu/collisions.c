#include "lower/webgpu/collisions.h"

#include "analysis/host_changes.h"
#include "analysis/resources.h"

static bool is_same_place(resource_origin a, resource_origin b)
{
    return a.has_binding == b.has_binding && a.set == b.set && a.binding == b.binding &&
           a.element == b.element;
}

static const char *origin_text(ir_module *m, resource_origin origin)
{
    if (!origin.has_binding)
        return "the buffer for push constants";
    const char *place = arena_printf(&m->arena, "binding %u:%u", origin.set, origin.binding);
    return origin.array_length ? arena_printf(&m->arena, "element %u of %s", origin.element, place) : place;
}

static const char *remedy(resource_origin a, resource_origin b)
{
    if (!a.has_binding || !b.has_binding)
        return "move the push constants with --push-constant-binding";
    return a.element || b.element ? "choose another --array-binding-stride, or other --sampler-bindings"
                                  : "choose other --sampler-bindings, or another --array-binding-stride";
}

bool check_collisions(pass_context *c)
{
    ir_module *m = c->m;
    resource_vec resources = resources_of(m, &c->arena);
    map first_at = {0};
    VEC_EACH(i, &resources) {
        const resource *r = &resources.items[i];
        ir_id first = map_get(&first_at, map_pair(r->set, r->binding));
        if (!first) {
            map_put(&c->arena, &first_at, map_pair(r->set, r->binding), r->variable->id);
            continue;
        }
        resource_origin ours = origin_of_resource(m, r->variable->id), theirs = origin_of_resource(m, first);
        if (is_same_place(ours, theirs) || ir_failed(m))
            continue;
        ir_error(m, DIAG_ILLEGAL, r->variable, "two resources collide at binding %u:%u: this one, from %s",
                 r->set, r->binding, origin_text(m, ours));
        ir_error_note(m, ir_def(m, first), "and this one, from %s", origin_text(m, theirs));
        return diag_hint(m->diag, "%s", remedy(ours, theirs));
    }
    return !ir_failed(m);
}

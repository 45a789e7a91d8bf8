#include "transform/clone.h"

ir_function *next_variant(cloner *k, ir_function *original, map *ids)
{
    ir_module *m = k->c->m;
    ir_id latest = map_get(&k->latest, original->def->id);
    ir_function *variant =
        latest ? ir_clone_function(m, original, ir_function_at(m, latest), k->arena, ids) : original;
    ir_id id = variant->def->id;
    map_put(k->arena, &k->latest, original->def->id, id);
    if (!latest)
        return original;
    /* The translator to LLVM, which OpenCL drivers use, takes functions with one name for one function. */
    if (ir_is_kernel(m) && ir_name(m, id))
        ir_set_name(m, id, arena_printf(k->arena, "%s.%u", ir_name(m, id), id));
    k->c->clones++;
    m->rewrites++;
    return variant;
}

bool check_clone_budget(pass_context *c, uint64_t count, const ir_inst *where, const char *remedy)
{
    if (c->clones + count <= c->settings->max_clones)
        return true;
    ir_error(c->m, DIAG_LIMIT, where, "the calls need more than the limit of %u clones of functions",
             c->settings->max_clones);
    return diag_hint(c->m->diag, "%s, or raise the limit with --max-clones", remedy);
}

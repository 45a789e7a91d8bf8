#include "pointer/pointer.h"

#include "pointer/check.h"
#include "pointer/choose_policy.h"
#include "pointer/prepare.h"
#include "pointer/rewriter.h"

/* A function that nothing calls need not have a legal form. Says whether there was any to delete. */
static bool remove_dead_illegal_functions(ir_module *m, const survey *s)
{
    uint64_t edits = m->edits;
    IR_EACH_FUNCTION(function, m)
        if (bitset_has(s->dead, function->def->id) && bitset_has(s->illegal, function->def->id))
            ir_remove_function(m, function);
    return m->edits != edits;
}

/* Returns false where it changed the module so that the analysis must start again. */
static bool attempt(ir_module *m, arena *a, const pass_settings *settings, const policy *p, uint64_t *work)
{
    survey s = survey_module(p, a);
    flow f = {.m = m, .settings = settings, .policy = p, .survey = &s, .arena = a, .work = *work};
    f.paths = path_table_make(p, a);
    f.round = arena_make(m->pool);
    bool is_done = true;
    if (!flow_analyze(&f)) {
        is_done =
            !f.is_in_dead_code || m->diag->kind == DIAG_INTERNAL || !remove_dead_illegal_functions(m, &s);
        if (!is_done)
            diag_clear(m->diag);
    } else if (f.escaping.count) {
        VEC_EACH(i, &f.escaping)
            prepare_private(m, ir_def(m, f.escaping.items[i]));
        is_done = false;
    } else if (check_accesses(&f)) {
        rewrite_contexts(&f);
    }
    *work = f.work;
    arena_release(&f.round);
    return is_done;
}

bool pointer_localize(ir_module *m, const pass_settings *settings, unsigned demands)
{
    if (ir_is_physical(m))
        return true;
    arena a = arena_make(m->pool);
    bool is_demanded;
    policy p = choose_policy(m, &a, settings, demands, &is_demanded);
    if (is_demanded || (demands & POINTER_ILLEGAL && survey_finds_illegal(&p))) {
        IR_EACH(inst, &m->sections[IR_GLOBALS])
            if (survey_is_spare_type(&p, inst))
                ir_mark_maybe_dead(m, inst->id);
        prepare_accesses(&p);
        if (!p.plain_handles)
            prepare_descriptor_arrays(m, &a);
        uint64_t work = 0;
        do {
            arena_reset(&a);
            ir_sort_globals(m);
            policy_count_leaves(&p, &a);
        } while (!attempt(m, &a, settings, &p, &work));
    }
    arena_release(&a);
    return !ir_failed(m);
}

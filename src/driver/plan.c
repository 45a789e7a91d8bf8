#include "driver/plan.h"

/* Returns the pass if the list has it, or else the first listed group that it is in, or else NULL. A step
 * counts only by its own name, so that `optimize` does not turn on the steps that are off by default. */
static const pass *named_in(const pass_vec *list, const pass *p)
{
    const pass *found = NULL;
    VEC_EACH(i, list)
        if (list->items[i] == p || (!found && !p->phases && pass_is_in(p, list->items[i])))
            found = list->items[i];
    return found;
}

/* The pass, group or profile whose name or flag asks for `p`, or NULL. */
static const pass *requester_of(const option_values *o, const pass *p)
{
    const pass *found = named_in(&o->selected, p);
    VEC_EACH(i, &o->passes.given) {
        const given_option *given = &o->passes.given.items[i];
        bool is_owner = given->owner == p || (given->owner->members && pass_is_in(p, given->owner));
        if (is_owner && given->option->role == OPTION_RUNS_IN_PLACE)
            found = given->owner;
    }
    if (!found && o->profile && !o->has_selection && pass_is_in(p, o->profile))
        found = o->profile;
    return found;
}

static bool is_skipped(const option_values *o, const pass *p)
{
    const pass *found = named_in(&o->skipped, p);
    return found && (found == p || p->selection != PASS_WITH_ANY);
}

bool plan_wants(const option_values *o, const pass *p)
{
    bool is_default = p->selection == PASS_BY_DEFAULT && !p->phases && !o->has_selection;
    return !p->members && (is_default || requester_of(o, p)) && !is_skipped(o, p);
}

/* Adds to the run the steps that `asked` stands for: a step, or the pass that runs them. All stay in the
 * table's order. */
static void add_steps(arena *a, const option_values *o, pass_run *run, const pass *asked)
{
    pass_run before = *run;
    uint32_t next = 0;
    run->steps.items = NULL;
    run->steps.count = run->steps.capacity = 0;
    EACH_PASS(p) {
        bool was_there = next < before.steps.count && before.steps.items[next].pass == p;
        bool is_asked = p == asked || p->selection == PASS_WITH_ANY ||
                        (asked->has_steps && p->selection == PASS_BY_DEFAULT);
        next += was_there;
        if (p->phases && (was_there || is_asked) && !is_skipped(o, p))
            VEC_PUSH(a, &run->steps, (pass_run){.pass = p});
    }
}

/* Steps that follow each other share one run, and so work until none of them changes anything. */
static void add_in_order(arena *a, const option_values *o, pass_plan *plan, const pass *p, const char *value)
{
    const pass *runner = p->phases ? pass_home(p) : p;
    if (is_skipped(o, p) || is_skipped(o, runner))
        return;
    if (!runner->has_steps || !plan->count || VEC_LAST(plan).pass != runner)
        VEC_PUSH(a, plan, (pass_run){.pass = runner, .row = runner, .value = value});
    if (runner->has_steps)
        add_steps(a, o, &VEC_LAST(plan), p);
}

static void add_steps_and_flags(arena *a, const option_values *o, pass_plan *plan)
{
    EACH_PASS(p)
        if ((p->phases || p->has_steps) && plan_wants(o, p))
            add_in_order(a, o, plan, p, NULL);
    VEC_EACH(i, &o->passes.given) {
        const given_option *given = &o->passes.given.items[i];
        if (given->option->role == OPTION_RUNS_IN_ORDER)
            add_in_order(a, o, plan, given->owner, given->value);
    }
}

/* The name under which a report lists the pass. */
static const pass *row_of(const option_values *o, const pass *p)
{
    if (o->has_selection || p->selection == PASS_ON_REQUEST || named_in(&o->skipped, p))
        return requester_of(o, p);
    const pass *home = pass_home(p);
    return home ? home : p;
}

pass_plan plan_passes(arena *a, const option_values *o, bool is_retry)
{
    pass_plan plan = {0};
    EACH_PASS(p) {
        if (p->has_steps)
            add_steps_and_flags(a, o, &plan);
        if (p->has_steps || p->phases || (p->occasion == PASS_ON_RETRY && !is_retry))
            continue;
        if (plan_wants(o, p) || (p->selection == PASS_WITH_ANY && !is_skipped(o, p)))
            VEC_PUSH(a, &plan, (pass_run){.pass = p, .row = row_of(o, p)});
    }
    /* A plan of nothing but PASS_WITH_ANY passes is an empty one. */
    VEC_EACH(i, &plan)
        if (plan.items[i].row)
            return plan;
    return (pass_plan){0};
}

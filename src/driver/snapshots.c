#include "driver/snapshots.h"

#include "writer/writer.h"

bool is_printed(const option_values *options, const pass *target)
{
    VEC_EACH(i, &options->printed)
        if (options->printed.items[i] == target)
            return true;
    return false;
}

void take_snapshot(job *j, ir_module *m, const pass *after)
{
    spvl_result *result = j->result;
    arena a = arena_make(m->pool);
    word_span words = written_words(m, &a, written_size(m), IDS_AS_THEY_ARE);
    const char *assembly = spirv_tools_disassemble(&result->arena, m->diag, words);
    if (assembly)
        VEC_PUSH(&result->arena, &result->snapshots, (spvl_snapshot){after->info.name, assembly});
    arena_release(&a);
}

/* The repairs of malformed input run apart from the rest of their group, so they count only by their own
 * name. */
static bool belongs_to(const pass_run *run, const pass *target)
{
    return pass_is_in(run->pass, target) && (run->pass == target || run->pass->occasion != PASS_IF_MALFORMED);
}

/* Other passes may stand between the members of a group, and cut it into stretches. The group is shown at the
 * end of its first stretch, and at the end of each later one that changed something. */
static bool is_due(const pass_plan *plan, uint32_t index, const pass *target)
{
    const pass_run *runs = plan->items;
    if (!belongs_to(&runs[index], target) ||
        (target->members && index + 1 < plan->count && belongs_to(&runs[index + 1], target)))
        return false;
    bool changed = false, is_first = true;
    uint32_t start = index + 1;
    while (start && belongs_to(&runs[start - 1], target))
        changed |= runs[--start].changed;
    while (start)
        is_first &= !belongs_to(&runs[--start], target);
    return changed || is_first;
}

void take_due_snapshots(job *j, ir_module *m, const pass_plan *plan, uint32_t index)
{
    const pass_run *run = &plan->items[index];
    /* A step that changed something has been shown already, at each change. */
    VEC_EACH(i, &run->steps)
        if (run->steps.items[i].is_watched && !run->steps.items[i].changed)
            take_snapshot(j, m, run->steps.items[i].pass);
    EACH_PASS(target) {
        bool is_asked = is_printed(&j->options, target) || (j->options.prints_all && target == run->row);
        if (is_asked && is_due(plan, index, target))
            take_snapshot(j, m, target);
    }
}

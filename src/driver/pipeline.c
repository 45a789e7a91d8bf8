#include "driver/pipeline.h"

#include "analysis/verify_flow.h"
#include "driver/bindings.h"
#include "driver/blame.h"
#include "driver/plan.h"
#include "driver/snapshots.h"
#include "driver/validation.h"
#include "ir/verify.h"
#include "platform/runtime.h"
#include "reader/reader.h"
#include "transform/dead_code.h"
#include "transform/interface.h"
#include "writer/writer.h"

typedef struct {
    pass_context context; /* First, so that watch_step can find the rest. */
    job *job;
    pass_plan plan;
    bool has_changed;
    bool was_valid; /* For --validate-after-all. */
} pipeline;

static bool verify(ir_module *m)
{
    return ir_verify(m) && verify_flow(m);
}

/* ---- Checking */

static bool may_hold_forbidden(const ir_module *m, const pass_run *run)
{
    const SpvOp *ops = run->pass->forbids.ops;
    return run->has_run && ops[0] && (ir_may_hold(m, ops[0]) || (ops[1] && ir_may_hold(m, ops[1])));
}

static bool has_profile_changed_it(const pipeline *p)
{
    VEC_EACH(i, &p->plan) {
        const pass *home = p->plan.items[i].changed ? pass_home(p->plan.items[i].pass) : NULL;
        if (home && home->validated_as)
            return true;
    }
    return false;
}

static bool keeps_its_promise(const pipeline *p, const pass *forbidder)
{
    const option_values *options = &p->job->options;
    if (forbidder->forbids_with_true_classes && options->skipped.count &&
        !plan_wants(options, pass_named("logical-pointers")))
        return false;
    return !(forbidder->forbids_until_profile && has_profile_changed_it(p));
}

/* Refuses the forms that the passes which have run forbid. */
static bool verify_forms(pipeline *p)
{
    pass_context *c = &p->context;
    pass_vec passes = {0};
    bitset ops = bitset_make(&c->arena, UINT16_MAX + 1);
    VEC_EACH(i, &p->plan)
        if (may_hold_forbidden(c->m, &p->plan.items[i]) && keeps_its_promise(p, p->plan.items[i].pass)) {
            VEC_PUSH(&c->arena, &passes, p->plan.items[i].pass);
            bitset_add(ops, VEC_LAST(&passes)->forbids.ops[0]);
            bitset_add(ops, VEC_LAST(&passes)->forbids.ops[1]);
        }
    for (const ir_list *list = c->m->sections; list && passes.count; list = ir_next_list(c->m, list))
        IR_EACH(inst, list)
            for (uint32_t i = 0; bitset_has(ops, inst->op) && i < passes.count; i++) {
                const pass *forbidder = passes.items[i];
                bool is_listed = inst->op && (inst->op == forbidder->forbids.ops[0] ||
                                              inst->op == forbidder->forbids.ops[1]);
                if (!is_listed || !forbidder->forbids.test(c, inst))
                    continue;
                ir_error(c->m, DIAG_INTERNAL, inst, "this is %s, which the %s pass forbids",
                         forbidder->forbids.what, forbidder->info.name);
                return diag_hint(c->m->diag, PLEASE_REPORT);
            }
    return true;
}

/* A module may be invalid until a later pass has repaired it, so an invalid module is an error only if it was
 * valid before the pass. */
static bool validate_after(pipeline *p, const pass *last)
{
    ir_module *m = p->context.m;
    if (verify(m) && verify_forms(p)) {
        word_span words = written_words(m, &p->context.arena, written_size(m), IDS_AS_THEY_ARE);
        bool is_valid = is_valid_for_target(p->job, words);
        if (p->was_valid && !is_valid && !last->leaves_illegal_pointers)
            report_invalid(p->job, m, words);
        p->was_valid = is_valid;
    }
    if (ir_failed(m))
        blame_pass(p->job, last->info.name);
    return !ir_failed(m);
}

/* --avoid is a promise about the output, so it holds even where the pass that drops capabilities is left
 * out. */
static bool check_avoided(ir_module *m, u32_vec avoided)
{
    VEC_EACH(i, &avoided)
        if (ir_has_capability(m, avoided.items[i])) {
            diag_error(m->diag, DIAG_ILLEGAL, "the output would have the capability %s, which --avoid names",
                       grammar_value_name("Capability", avoided.items[i]));
            return diag_hint(m->diag, "let the capabilities pass run, which drops it or names its use");
        }
    return true;
}

static bool check_growth(job *j, size_t words)
{
    const size_t always_allowed = mebibytes(16) / sizeof(uint32_t);
    if (words <= always_allowed || (words <= UINT32_MAX && words / j->options.max_growth <= j->input.count))
        return true;
    diag_error(&j->diag, DIAG_LIMIT,
               "the output would be %zu times as large as the input, past the limit of %u",
               words / j->input.count, j->options.max_growth);
    return diag_hint(&j->diag, "raise it with --max-growth");
}

/* ---- Running */

static void watch_step(pass_context *c, const pass_run *step)
{
    take_snapshot(((pipeline *)c)->job, c->m, step->pass);
}

static bool execute(pipeline *p, pass_run *run)
{
    pass_context *c = &p->context;
    c->run = run;
    c->is_structured = ir_has_capability(c->m, SpvCapabilityShader);
    c->has_debug_info = ir_has_debug_info(c->m);
    VEC_EACH(i, &run->steps)
        run->steps.items[i].is_watched = is_printed(&p->job->options, run->steps.items[i].pass);
    id_table_clear(&c->m->type_facts);
    id_table_clear(&c->m->scalar_counts);
    p->has_changed |= pass_execute(c, run, NULL);
    arena_reset(&c->arena);

    return !ir_failed(c->m);
}

/* The repairs of malformed input each walk every function, so they run only if the verifier refuses it. */
static bool verify_input(pipeline *p)
{
    ir_module *m = p->context.m;
    if (verify(m))
        return true;
    diag_clear(m->diag);
    VEC_EACH(i, &p->plan)
        if (p->plan.items[i].pass->occasion == PASS_IF_MALFORMED && execute(p, &p->plan.items[i]))
            take_due_snapshots(p->job, m, &p->plan, i);
    return !ir_failed(m) && verify(m);
}

static bool run_pass(pipeline *p, uint32_t index)
{
    const option_values *options = &p->job->options;
    pass_run *run = &p->plan.items[index];
    ir_module *m = p->context.m;
    if (!execute(p, run))
        return false;
    if (run->changed) {
        double started = seconds_now();
        sweep_dead_code(m);
        ir_sort_globals(m);
        interface_update(m);
        run->seconds += seconds_now() - started;
    }
    if (run->changed && options->validate_after_all && !validate_after(p, run->pass))
        return false;
    if (options->prints_all || options->printed.count)
        take_due_snapshots(p->job, m, &p->plan, index);
    return !ir_failed(m);
}

static bool run_passes(pipeline *p)
{
    job *j = p->job;
    ir_module *m = p->context.m;
    if (!read_module(m, j->input.words, j->input.count) || !verify_input(p))
        return false;
    EACH_PASS(each)
        j->may_retry |=
            each->occasion == PASS_ON_RETRY && plan_wants(&j->options, each) && each->applies(&p->context);
    if (p->plan.count) {
        ir_flatten_decoration_groups(m);
        ir_forget_maybe_dead(m);
        p->was_valid = j->options.validate_after_all && is_valid_for_target(j, j->input);
    }
    VEC_EACH(i, &p->plan)
        if (p->plan.items[i].pass->occasion != PASS_IF_MALFORMED && !run_pass(p, i))
            return false;
    return true;
}

static pipeline pipeline_make(job *j, ir_module *m)
{
    return (pipeline){
        .context = {.m = m,
                    .settings = &j->options.passes,
                    .arena = arena_make(m->pool),
                    .scratch = arena_make(m->pool),
                    .retry = j->retry,
                    .watch = watch_step},
        .job = j,
        .plan = plan_passes(&m->arena, &j->options, j->retry),
    };
}

bool pipeline_read(job *j, ir_module *m)
{
    pipeline p = pipeline_make(j, m);
    if (!read_module(m, j->input.words, j->input.count) || !verify_input(&p))
        return false;
    ir_flatten_decoration_groups(m);
    return true;
}

word_span pipeline_run(job *j, ir_module *m)
{
    const option_values *options = &j->options;
    const word_span failed = {0};
    pipeline p = pipeline_make(j, m);
    bool has_run = run_passes(&p);
    result_set_passes(j->result, p.plan.items, p.plan.count);
    if (!has_run || (p.has_changed && !verify_forms(&p)) || !check_avoided(m, options->passes.avoided))
        return failed;
    if (!options->passes.skip_validation &&
        !verify_nesting(m, options->validator.max_control_flow_nesting_depth))
        return failed;

    /* A module that no pass changed is returned as it came, with its decoration groups. --passes=none does go
     * through the writer, since it is there to test that. */
    word_span output = j->input;
    if (!p.plan.count || p.has_changed || options->numbering != IDS_AS_THEY_ARE) {
        size_t count = written_size(m);
        if (!check_growth(j, count))
            return failed;
        output = written_words(m, &j->result->arena, count, options->numbering);
    }
    if (!p.plan.count)
        ir_flatten_decoration_groups(m);
    result_set_bindings(j->result, m, &options->passes);
    return output;
}

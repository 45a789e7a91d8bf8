#include "driver/pipeline.h"

#include "analysis/verify_flow.h"
#include "driver/validation.h"
#include "ir/verify.h"
#include "lower/capabilities.h"
#include "lower/coopvec/coopvec.h"
#include "lower/image/image.h"
#include "lower/lifetime/lifetime.h"
#include "lower/spec_const/spec_const.h"
#include "lower/vector_element.h"
#include "opt/opt.h"
#include "reader/reader.h"
#include "repair/address_space.h"
#include "repair/dead_code.h"
#include "repair/dxc_types.h"
#include "repair/llvm_spirv.h"
#include "transform/interface.h"
#include "writer/writer.h"

#include <time.h>

static const spvl_info passes[PASS_COUNT] = {
    [PASS_ADDRESS_SPACE] = {"address-space", NULL,
                            "gives pointers their real storage class, and makes pointers and handles legal"},
    [PASS_LIFETIME] = {"lifetime", NULL, "strips, repairs or inserts OpLifetimeStart and OpLifetimeStop"},
    [PASS_IMAGE] = {"image", NULL, "turns accesses through texel pointers into image reads and writes"},
    [PASS_VECTOR_ELEMENT] = {"vector-element", NULL, "removes pointers to one component of a vector"},
    [PASS_COOPVEC] = {"coopvec", NULL, "lowers SPV_NV_cooperative_vector to code for any Vulkan device"},
    [PASS_CAPABILITIES] = {"capabilities", NULL, "drops capabilities and extensions that nothing needs"},
    [PASS_SPEC_CONST] = {"spec-const", NULL, "freezes specialization constants"},
    [PASS_STRIP] = {"strip", NULL, "removes debug or non-semantic information"},
    [PASS_OPTIMIZE] = {"optimize", NULL, "optimizes and inlines"},
};

typedef struct {
    pass_number pass;
    ir_outcome (*run)(ir_module *m, const pass_settings *settings);
} step;

/* No step emits a form that an earlier one forbids. */
static const step steps[] = {
    /* First, so that every pass sees frozen constants as plain ones. */
    {PASS_SPEC_CONST, lower_spec_const},
    /* A marker would count as a use of its pointer, and keep that from being rewritten. */
    {PASS_LIFETIME, lower_lifetime_early},
    /* The next three need the true storage classes. */
    {PASS_ADDRESS_SPACE, lower_address_space},
    /* Before vector-element, which would widen a store to one channel without knowing it for a texel. */
    {PASS_IMAGE, lower_image},
    /* Before vector-element, since it emits pointers to components. */
    {PASS_COOPVEC, lower_coopvec},
    {PASS_VECTOR_ELEMENT, lower_vector_element},
    /* Markers are inserted once the accesses are final. */
    {PASS_LIFETIME, lower_lifetime_late},
    /* After lowering, whose errors quote names and lines; before the optimizer, which then has less to
     * keep. */
    {PASS_STRIP, opt_strip},
    {PASS_OPTIMIZE, opt_optimize},
    /* Last, when the fewest instructions are left to need a capability. */
    {PASS_CAPABILITIES, lower_capabilities},
};

const spvl_info *pass_info(pass_number pass)
{
    return &passes[pass];
}

const spvl_info *spvl_pass_info(size_t index)
{
    return index < SELECTABLE_PASS_COUNT ? &passes[index] : NULL;
}

static bool is_wanted(const option_values *o, pass_number pass)
{
    switch (pass) {
    case PASS_SPEC_CONST:
        return o->passes.spec_const_count > 0;
    case PASS_STRIP:
        return o->passes.strip_debug || o->passes.strip_nonsemantic;
    case PASS_OPTIMIZE:
        return o->passes.optimize || o->passes.inline_all;
    default:
        return (!o->has_selection || o->selected >> pass & 1) && !(o->skipped >> pass & 1);
    }
}

typedef struct {
    job *job;
    ir_module *m;
    uint32_t rows[PASS_COUNT]; /* The index + 1 of each pass's report. */
    uint32_t slips;            /* What address-space repaired before the verifier ran. */
    bool has_started, has_changed;
    bool was_valid; /* For --validate-after-all. */
} pipeline;

static double now(void)
{
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

static bool verify(ir_module *m)
{
    return ir_verify(m) && verify_flow(m);
}

/* Compilers make some slips that the verifier would refuse. */
static bool repair_and_verify(ir_module *m, uint32_t *slips)
{
    *slips = ir_is_kernel(m) ? repair_translator_slips(m) : repair_type_slips(m);
    if (verify(m))
        return true;
    /* Looking for these takes a walk over every function, so it waits for a sign that there are some. */
    uint32_t misplaced = ir_is_kernel(m) ? repair_translator_order(m) : 0;
    if (!misplaced)
        return false;
    *slips += misplaced;
    diag_clear(m->diag);
    return verify(m);
}

static word_span words_of(ir_module *m, arena *a, size_t count, bool compact_ids)
{
    uint32_t *words = ARENA_ARRAY(a, uint32_t, count);
    write_module(m, compact_ids, words);
    return (word_span){words, (uint32_t)count};
}

/* The debugging options. A module may be invalid until a later pass has repaired it, so the validator only
 * has a say once the module has been valid. */
static bool inspect(pipeline *p, pass_number pass, bool prints, bool validates)
{
    job *j = p->job;
    if (validates && !verify(p->m)) {
        blame_pass(j, passes[pass].name);
        return false;
    }
    arena scratch = arena_make(p->m->pool);
    word_span words = words_of(p->m, &scratch, written_size(p->m), false);
    if (prints) {
        spvl_snapshot snapshot = {passes[pass].name,
                                  spirv_tools_disassemble(&j->result->arena, &j->diag, words)};
        if (!snapshot.assembly)
            return false;
        VEC_PUSH(&j->result->arena, &j->result->snapshots, snapshot);
    }
    if (validates) {
        bool is_valid = is_valid_for_target(j, words);
        if (p->was_valid && !is_valid) {
            report_invalid(j, p->m, words);
            blame_pass(j, passes[pass].name);
            return false;
        }
        p->was_valid = is_valid;
    }
    arena_release(&scratch);
    return true;
}

static spvl_pass_report *report_of(pipeline *p, pass_number pass)
{
    spvl_result *result = p->job->result;
    if (!p->rows[pass]) {
        VEC_PUSH(&result->arena, &result->passes, (spvl_pass_report){.name = passes[pass].name});
        p->rows[pass] = result->passes.count;
    }
    return &result->passes.items[p->rows[pass] - 1];
}

static void start(pipeline *p)
{
    job *j = p->job;
    ir_flatten_decoration_groups(p->m);
    ir_forget_maybe_dead(p->m);
    p->was_valid = j->options.validate_after_all && is_valid_for_target(j, j->input);
    p->has_started = true;
}

static bool run_step(pipeline *p, const step *s)
{
    const option_values *options = &p->job->options;
    ir_module *m = p->m;
    if (!p->has_started)
        start(p);
    bool is_first_half = !p->rows[s->pass];
    double started = now();
    uint32_t slips = s->pass == PASS_ADDRESS_SPACE ? p->slips : 0;
    p->slips -= slips;
    m->rewrites = slips;
    ir_outcome outcome = s->run(m, &options->passes);
    if (outcome == IR_FAILED || ir_failed(m))
        return false;
    bool changed = outcome == IR_CHANGED || slips;
    uint64_t rewrites = m->rewrites;
    if (changed) {
        ir_sweep(m);
        ir_sort_globals(m);
        interface_update(m);
        p->has_changed = true;
    }
    spvl_pass_report *report = report_of(p, s->pass);
    report->changed |= changed;
    report->rewrites += rewrites;
    report->seconds += now() - started;

    bool prints = options->printed >> s->pass & 1 && (is_first_half || changed);
    bool validates = options->validate_after_all && changed;
    return !(prints || validates) || inspect(p, s->pass, prints, validates);
}

/* --avoid is a promise about the output, so it holds even where the pass that drops capabilities is left
 * out. */
static bool check_avoided(ir_module *m, word_span avoided)
{
    for (uint32_t i = 0; i < avoided.count; i++)
        if (ir_has_capability(m, avoided.words[i])) {
            diag_error(m->diag, DIAG_ILLEGAL, "the output would have the capability %s, which --avoid names",
                       grammar_value_name("Capability", avoided.words[i]));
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

word_span pipeline_run(job *j, ir_module *m)
{
    const option_values *options = &j->options;
    const word_span failed = {0};
    pipeline p = {.job = j, .m = m};
    if (!read_module(m, j->input.words, j->input.count))
        return failed;
    if (!(is_wanted(options, PASS_ADDRESS_SPACE) ? repair_and_verify(m, &p.slips) : verify(m)))
        return failed;
    j->may_drop_dead_code = is_wanted(options, PASS_ADDRESS_SPACE) && ir_is_from_hlsl(m);
    if (j->drops_dead_code && !run_step(&p, &(step){PASS_ADDRESS_SPACE, lower_dead_code}))
        return failed;
    for (size_t i = 0; i < COUNT_OF(steps); i++)
        if (is_wanted(options, steps[i].pass) && !run_step(&p, &steps[i]))
            return failed;
    if (!is_wanted(options, PASS_CAPABILITIES) && !check_avoided(m, options->passes.avoided))
        return failed;
    if (!options->passes.skip_validation &&
        !verify_nesting(m, options->validator.max_control_flow_nesting_depth))
        return failed;

    /* What no pass changed keeps even its decoration groups. With no pass at all, the writer is the point. */
    if (p.has_started && !p.has_changed && !options->passes.compact_ids)
        return j->input;
    size_t count = written_size(m);
    return check_growth(j, count) ? words_of(m, &j->result->arena, count, options->passes.compact_ids)
                                  : failed;
}

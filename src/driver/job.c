/* The result's pool holds what outlives the call. The IR has a pool of its own, which --max-memory bounds and
 * which is freed before the validator, a far hungrier program, starts. */
#include "driver/job.h"

#include "driver/blame.h"
#include "driver/copy_unknown.h"
#include "driver/input.h"
#include "driver/pipeline.h"
#include "driver/retry.h"
#include "driver/validation.h"
#include "reader/reader.h"
#include "writer/writer.h"

#include <fenv.h>

ir_module *job_new_module(job *j, pool *p)
{
    uint32_t limit = j->options.validator.max_id_bound;
    /* Tables have room for one id past the bound. */
    return ir_module_create(p, &j->diag, limit < UINT32_MAX ? limit : UINT32_MAX - 1);
}

static void transform(void *context)
{
    job *j = context;
    ir_module *m = job_new_module(j, &j->ir_pool);
    j->output = pipeline_run(j, m);
    j->had_nested_buffer_arrays = m->had_nested_buffer_arrays;
}

static void explain_invalid_output(void *context)
{
    job *j = context;
    ir_module *m = job_new_module(j, &j->ir_pool);
    if (!read_module(m, j->output.words, j->output.count)) {
        blame_pass(j, "last");
        return;
    }
    report_invalid(j, m, j->output);
    blame_input_or_us(j, m, j->output);
}

static void report_limit(job *j, pool_status status)
{
    diag *d = &j->diag;
    switch (status) {
    case POOL_OK:
        break;
    case POOL_OUT_OF_MEMORY:
        pool_unwind(&j->result->pool, status);
    case POOL_MEMORY_LIMIT:
        diag_error(d, DIAG_LIMIT, "the module needs more than the memory limit of %u MiB",
                   j->options.max_memory_mib);
        diag_hint(d, "raise it with --max-memory");
        break;
    case POOL_ID_LIMIT:
        j->has_run_out_of_ids = true;
        diag_error(d, DIAG_LIMIT, "the output needs more ids than the id bound limit of %u",
                   j->options.validator.max_id_bound);
        diag_hint(d, "raise it with --max-id-bound, if the driver takes more");
        break;
    case POOL_WORD_LIMIT:
        diag_error(d, DIAG_LIMIT,
                   "the output needs an instruction longer than SPIR-V's limit of 65535 words");
        break;
    }
}

bool job_with_pool(job *j, pool *p, void (*work)(void *context), void *context)
{
    *p = pool_make(mebibytes(j->options.max_memory_mib));
    report_limit(j, pool_run(p, work, context));
    return !j->diag.failed;
}

static bool with_ir(job *j, void (*work)(void *context))
{
    job_with_pool(j, &j->ir_pool, work, j);
    pool_destroy(&j->ir_pool);
    return !j->diag.failed;
}

static void compact_input(void *context)
{
    job *j = context;
    ir_module *m = job_new_module(j, &j->ir_pool);
    if (!read_module(m, j->input.words, j->input.count))
        return;
    j->input = written_words(m, &j->result->arena, written_size(m), IDS_COMPACT);
    j->is_input_compacted = true;
}

/* Runs the passes and validates. If the ids run out, it starts again with the input's ids compacted. */
static bool attempt(void *context)
{
    job *j = context;
    if (!with_ir(j, transform) && j->has_run_out_of_ids && !j->is_input_compacted) {
        diag_clear(&j->diag);
        j->result->snapshots.count = 0;
        return with_ir(j, compact_input) && attempt(j);
    }
    return !j->diag.failed && (j->options.passes.skip_validation || is_valid_for_target(j, j->output) ||
                               with_ir(j, explain_invalid_output));
}

static bool check_size(job *j, size_t size)
{
    if (size <= mebibytes(j->options.max_input_mib) && size <= UINT32_MAX)
        return true;
    diag_error(&j->diag, DIAG_LIMIT, "the input is larger than the size limit of %u MiB",
               j->options.max_input_mib);
    return diag_hint(&j->diag, "raise it with --max-input-size");
}

bool job_take_input(job *j, const void *bytes, size_t size)
{
    if (!bytes && size)
        return diag_error(&j->diag, DIAG_ARGUMENT, "the input is a null pointer");
    /* A profile takes every version of SPIR-V. */
    const char *assembly_target = j->options.profile ? NULL : j->options.target;
    return check_size(j, size) &&
           input_words(&j->result->arena, &j->diag, assembly_target, bytes, size, &j->input);
}

bool job_transform(job *j)
{
    spvl_result *result = j->result;
    if (!j->options.passes.skip_validation && !spirv_tools_can_validate(&j->diag))
        return false;
    if (!attempt(j) && !(j->diag.is_past_grammar ? copy_unknown(j) : retry(j, attempt, j)))
        return false;
    if (j->options.assembly &&
        !(result->assembly = spirv_tools_disassemble(&result->arena, &j->diag, j->output)))
        return false;
    result->module = j->output;
    result->changed = j->is_input_compacted || j->output.count != j->input.count ||
                      memcmp(j->output.words, j->input.words, j->input.count * sizeof(uint32_t)) != 0;
    if (result->changed)
        result_add_feature_changes(result, j->input);
    return true;
}

typedef struct {
    job job;
    bool (*stages)(job *j, void *context);
    void *context;
} call;

static void run(void *context)
{
    call *c = context;
    if (!c->stages(&c->job, c->context))
        result_add_diagnostics(c->job.result, &c->job.diag);
}

static spvl_status status_of(const call *c)
{
    static const spvl_status by_kind[] = {[DIAG_ARGUMENT] = SPVL_ERROR_ARGUMENT,
                                          [DIAG_MALFORMED] = SPVL_ERROR_MALFORMED,
                                          [DIAG_ILLEGAL] = SPVL_ERROR_ILLEGAL,
                                          [DIAG_LIMIT] = SPVL_ERROR_LIMIT,
                                          [DIAG_INTERNAL] = SPVL_ERROR_INTERNAL};
    return c->job.diag.failed ? by_kind[c->job.diag.kind] : SPVL_OK;
}

spvl_status job_run(const spvl_options *options, spvl_result **result, bool (*stages)(job *j, void *context),
                    void *context)
{
    if (!result)
        return SPVL_ERROR_ARGUMENT;
    *result = result_create();
    if (!*result)
        return SPVL_ERROR_OUT_OF_MEMORY;
    call c = {.job = {.options = options_values(options), .result = *result, .diag.arena = &(*result)->arena},
              .stages = stages,
              .context = context};
    /* Constants are folded and parsed with the default rounding, subnormals and no traps, whatever the
     * caller's. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    pool_status status = pool_run(&(*result)->pool, run, &c);
    fesetenv(&callers);
    pool_defer(&(*result)->pool, NULL, NULL);
    pool_destroy(&c.job.ir_pool);
    if (status == POOL_OK)
        return status_of(&c);
    result_set_out_of_memory(*result);
    return SPVL_ERROR_OUT_OF_MEMORY;
}

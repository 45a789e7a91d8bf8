/* spvl_legalize: the stages of one call, and who owns their memory.
 *
 * The result's pool holds what outlives the call. The IR has a pool of its own, which --max-memory bounds and
 * which is freed before the validator, a far hungrier program, starts. */
#include "driver/input.h"
#include "driver/pipeline.h"
#include "driver/retry.h"
#include "driver/validation.h"
#include "reader/reader.h"

#include <fenv.h>

typedef struct {
    job job;
    const void *bytes;
    size_t size;
    pool ir_pool;
    word_span output;
} call;

const char *spvl_version(void)
{
    return SPV_LEGALIZE_VERSION;
}

const char *spvl_validator_version(void)
{
    return spirv_tools_version();
}

static ir_module *new_module(call *c)
{
    uint32_t limit = c->job.options.validator.max_id_bound;
    /* Tables have room for one id past the bound. */
    return ir_module_create(&c->ir_pool, &c->job.diag, limit < UINT32_MAX ? limit : UINT32_MAX - 1);
}

static void transform(void *context)
{
    call *c = context;
    c->output = pipeline_run(&c->job, new_module(c));
}

static void explain_invalid_output(void *context)
{
    call *c = context;
    ir_module *m = new_module(c);
    if (!read_module(m, c->output.words, c->output.count)) {
        blame_pass(&c->job, "last");
        return;
    }
    report_invalid(&c->job, m, c->output);
    blame_input_or_us(&c->job, m, c->output);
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

static bool with_ir(call *c, void (*work)(void *context))
{
    c->ir_pool = pool_make(mebibytes(c->job.options.max_memory_mib));
    report_limit(&c->job, pool_run(&c->ir_pool, work, c));
    pool_destroy(&c->ir_pool);
    return !c->job.diag.failed;
}

static bool attempt(void *context)
{
    call *c = context;
    if (!with_ir(c, transform))
        return false;
    return c->job.options.passes.skip_validation || is_valid_for_target(&c->job, c->output) ||
           with_ir(c, explain_invalid_output);
}

static bool check_size(job *j, size_t size)
{
    if (size <= mebibytes(j->options.max_input_mib) && size <= UINT32_MAX)
        return true;
    diag_error(&j->diag, DIAG_LIMIT, "the input is larger than the size limit of %u MiB",
               j->options.max_input_mib);
    return diag_hint(&j->diag, "raise it with --max-input-size");
}

static bool run_stages(call *c)
{
    job *j = &c->job;
    spvl_result *result = j->result;
    if (!check_size(j, c->size) ||
        !input_words(&result->arena, &j->diag, j->options.target, c->bytes, c->size, &j->input))
        return false;
    if (!attempt(c) && !retry(j, attempt, c))
        return false;
    if (j->options.assembly &&
        !(result->assembly = spirv_tools_disassemble(&result->arena, &j->diag, c->output)))
        return false;
    result->module = c->output;
    if (c->output.words == c->bytes)
        result->module.words = arena_copy(&result->arena, c->bytes, c->size, 1);
    result->changed = c->output.count != j->input.count ||
                      memcmp(c->output.words, j->input.words, j->input.count * sizeof(uint32_t)) != 0;
    if (result->changed)
        result_add_feature_changes(result, j->input);
    return true;
}

static void run(void *context)
{
    call *c = context;
    if (!c->bytes && c->size)
        diag_error(&c->job.diag, DIAG_MALFORMED, "the input is a null pointer");
    else if (run_stages(c))
        return;
    result_add_diagnostics(c->job.result, &c->job.diag);
}

static spvl_status status_of(const call *c)
{
    static const spvl_status by_kind[] = {[DIAG_MALFORMED] = SPVL_ERROR_MALFORMED,
                                          [DIAG_ILLEGAL] = SPVL_ERROR_ILLEGAL,
                                          [DIAG_LIMIT] = SPVL_ERROR_LIMIT,
                                          [DIAG_INTERNAL] = SPVL_ERROR_INTERNAL};
    if (!c->job.diag.failed)
        return SPVL_OK;
    if (!c->bytes && c->size)
        return SPVL_ERROR_ARGUMENT;
    return by_kind[c->job.diag.kind];
}

spvl_status spvl_legalize(const spvl_options *options, const void *input, size_t size, spvl_result **result)
{
    if (!result)
        return SPVL_ERROR_ARGUMENT;
    *result = result_create();
    if (!*result)
        return SPVL_ERROR_OUT_OF_MEMORY;
    call c = {.job = {.options = options_values(options), .result = *result, .diag.arena = &(*result)->arena},
              .bytes = input,
              .size = size};
    /* Constants are folded and parsed with the default rounding, subnormals and no traps, whatever the
     * caller's. */
    fenv_t callers;
    fegetenv(&callers);
    fesetenv(FE_DFL_ENV);
    pool_status status = pool_run(&(*result)->pool, run, &c);
    fesetenv(&callers);
    pool_defer(&(*result)->pool, NULL, NULL);
    pool_destroy(&c.ir_pool);
    if (status == POOL_OK)
        return status_of(&c);
    result_set_out_of_memory(*result);
    return SPVL_ERROR_OUT_OF_MEMORY;
}

/* One call of the library: its state, and the stages that such calls share. */
#pragma once

#include "driver/options.h"
#include "driver/result.h"

typedef struct {
    option_values options;
    spvl_result *result;
    word_span input;
    diag diag;
    pool ir_pool;
    bool has_run_out_of_ids, is_input_compacted;
    word_span output;
    bool had_nested_buffer_arrays; /* As the module said when it was written. */

    bool may_retry;     /* A PASS_ON_RETRY pass is selected, and applies to the input. */
    retry_state *retry; /* NULL in the first attempt. */
} job;

/* Makes the result, and runs the stages under its pool. They return false after a diagnostic. */
spvl_status job_run(const spvl_options *options, spvl_result **result, bool (*stages)(job *j, void *context),
                    void *context);
/* Sets `input` from a binary or from assembly. It may point to the bytes. */
bool job_take_input(job *j, const void *bytes, size_t size);
/* Runs work on a module's IR in that pool, and reports any limit that it passes. */
bool job_with_pool(job *j, pool *p, void (*work)(void *context), void *context);
ir_module *job_new_module(job *j, pool *p);
/* From `input` to the result's validated module, which may be the same words. */
bool job_transform(job *j);

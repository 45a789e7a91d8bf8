/* spvl_legalize: from the caller's bytes to a result. */
#include "driver/job.h"

typedef struct {
    const void *bytes;
    size_t size;
} input_bytes;

const char *spvl_version(void)
{
    return SPV_LEGALIZE_VERSION;
}

const char *spvl_validator_version(void)
{
    return spirv_tools_version();
}

static bool legalize(job *j, void *context)
{
    const input_bytes *input = context;
    if (!job_take_input(j, input->bytes, input->size) || !job_transform(j))
        return false;
    if (j->result->module.words == input->bytes)
        j->result->module.words = arena_copy(&j->result->arena, input->bytes, input->size, 1);
    return true;
}

spvl_status spvl_legalize(const spvl_options *options, const void *input, size_t size, spvl_result **result)
{
    return job_run(options, result, legalize, &(input_bytes){input, size});
}

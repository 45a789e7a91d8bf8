#include "target.h"

#include <stdio.h>
#include <stdlib.h>

void insist(bool holds, const char *what)
{
    if (holds)
        return;
    fprintf(stderr, "finding: %s\n", what);
    abort();
}

void set_option(spvl_options *options, const char *name, const char *value)
{
    if (getenv("SPVL_FUZZ_FLAGS"))
        fprintf(stderr, "flag: --%s%s%s\n", name, value ? "=" : "", value ? value : "");
    spvl_status status = spvl_options_set(options, name, value);
    insist(status == SPVL_OK, spvl_options_error(options));
}

spvl_result *checked(spvl_status status, spvl_result *result)
{
    const spvl_diagnostic *error = spvl_result_diagnostic(result, 0);
    insist((status == SPVL_OK) == !error, "the status and the diagnostics disagree");
    insist((status == SPVL_OK) == (spvl_result_words(result) != NULL), "the status and the output disagree");
    if (status == SPVL_OK)
        return result;
    insist(status != SPVL_ERROR_INTERNAL, error->message);
    spvl_result_destroy(result);
    return NULL;
}

spvl_result *legalize(const spvl_options *options, const void *bytes, size_t size)
{
    spvl_result *result;
    spvl_status status = spvl_legalize(options, bytes, size, &result);
    return checked(status, result);
}

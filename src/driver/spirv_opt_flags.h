/* Those of spirv-opt's flags that are no pass's own option, and no option of ours. docs/migrating.md has them
 * all. */
#pragma once

#include <spv-legalize.h>

typedef struct {
    spvl_info info;
    const char *passes; /* The passes and steps that do its job, with commas. NULL: it does nothing. */
    /* The bindings that it gives depend on which are used, and spirv-opt's --legalize-hlsl optimizes. */
    bool follows_optimizer;
} spirv_opt_flag;

/* NULL past the last. */
const spirv_opt_flag *spirv_opt_flag_at(size_t index);
/* Why we lack the flag, and the nearest thing that we have. NULL for any other name. */
const char *spirv_opt_refusal(const char *name);

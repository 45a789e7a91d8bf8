/* The flags of spirv-opt that only select our passes, do nothing, or are refused. Its other flags are options
 * of a pass, or stand in options.c. docs/migrating.md lists them all. */
#pragma once

#include <spv-legalize.h>

typedef struct {
    spvl_info info;
    const char *passes; /* The passes and steps that do its job, with commas. NULL: it does nothing. */
    /* After --legalize-hlsl, -O runs first. spirv-opt deletes unused resources there, which changes the
     * bindings that this flag gives. */
    bool follows_optimizer;
} spirv_opt_flag;

/* NULL past the last. */
const spirv_opt_flag *spirv_opt_flag_at(size_t index);
/* Why we lack the flag, and the nearest thing that we have. NULL for any other name. */
const char *spirv_opt_refusal(const char *name);

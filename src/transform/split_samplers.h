/* Splitting combined image samplers. */
#pragma once

#include "transform/pass.h"

typedef struct {
    ir_id image, sampler; /* A texel buffer has no sampler. */
} split_sampler;

/* Replaces the variable with one for its images and one for its samplers, which keep its decorations.
 * Requires: pointer_name_descriptors. pointer_localize must follow, for a sampled image that crosses blocks.
 */
split_sampler split_combined_sampler(pass_context *c, ir_inst *variable);

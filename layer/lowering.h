/* Shaders on their way from the application to the driver. */
#pragma once

#include "copies.h"
#include "layer.h"

/* spirv.c */

/* Whether it declares the capability of an extension_bit in `provided`. */
bool needs_lowering(shader_code code, unsigned provided);
bool has_spec_constants(shader_code code);
/* A value for every specialization constant: the application's, or else the default. `given` may be NULL. */
spvl_specialization all_values(copies *c, shader_code code, const VkSpecializationInfo *given);
uint64_t hash_bytes(uint64_t seed, const void *bytes, size_t size);

/* lowering.c */

typedef struct {
    shader_code code;
    const spvl_module *module; /* The code as it was read, or NULL. */
    VkShaderStageFlagBits stage;
    const VkSpecializationInfo *values;
} shader_request;

/* The lowered code, in `c`. A failure is reported, and gives no words. */
shader_code lower_shader(layer_device *device, copies *c, const shader_request *request);

/* Changes a key under which applications store compiled shaders, so that it depends on how they are lowered.
 */
void mix_in_lowering(const layer_settings *settings, uint8_t *key, size_t size);

/* modules.c */

/* Fills in the code and the module, and says whether the stage has any that needs lowering. */
bool find_stage_code(layer_device *device, const VkPipelineShaderStageCreateInfo *stage,
                     shader_request *request);
void forget_modules(layer_device *device);

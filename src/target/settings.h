/* What the user asked for, as passes see it. */
#pragma once

#include "ir/ir.h"

/* What stays in the module though nothing uses it. */
typedef struct {
    bool bindings, interface, spec_constants;
    bool inputs, imports; /* No flag sets these. */
} preserved_set;

/* What spvl_specialize gives one specialization constant. */
typedef struct {
    uint32_t id; /* The SpecId. */
    uint64_t bits;
    size_t size;
} spec_value;

typedef VEC(spec_value) spec_value_vec; /* Sorted by id. */

/* One use of a pass's own option. */
typedef struct {
    const struct pass *owner;
    const struct pass_option *option;
    const char *value; /* NULL if it takes none. */
} given_option;

typedef struct {
    /* The target's version as 10 * major + minor, or 0 where --target-env names no such API. */
    uint32_t vulkan, opencl, opengl;
    bool is_webgpu; /* The webgpu profile runs, as the target or by its name. */
    bool skip_validation;
    bool allow_run_time_offsets;    /* --allow-offset-texture-operand */
    bool allow_wide_bit_operations; /* --allow-vulkan-32-bit-bitwise */
    bool is_hlsl;                   /* --legalize-hlsl */
    u32_vec allowed, avoided;       /* Capabilities. */
    preserved_set preserved;
    uint32_t max_clones; /* Of all functions, by all passes together. */
    spec_value_vec spec_values;
    VEC(given_option) given; /* In the order given. */
} pass_settings;

/* The newest that Tint reads. */
#define WEBGPU_SPIRV_VERSION SPIRV_VERSION(1, 3)

/* By its OpSource, or by --legalize-hlsl. Only HLSL's front ends count on legalization to delete and move
 * code. */
bool is_from_hlsl(const ir_module *m, const pass_settings *settings);

bool target_avoids(const pass_settings *settings, SpvCapability capability);
bool target_allows(const pass_settings *settings, SpvCapability capability);
/* Whether new code may use the capability: it is not avoided, and the module has it, --allow names it, or
 * every device of that Vulkan version has it. */
bool target_may_use(ir_module *m, const pass_settings *settings, SpvCapability capability);
/* Whether handles are values like any other. */
bool target_has_bindless_handles(ir_module *m, const pass_settings *settings);

/* The SpecId decoration of a scalar specialization constant, or NULL. */
const ir_inst *spec_id_of(const ir_module *m, const ir_inst *inst);
/* NULL unless the instruction is such a constant, and has a value. */
const spec_value *spec_value_for(const ir_module *m, const spec_value_vec *values, const ir_inst *inst);
/* For qsort. */
int compare_spec_values(const void *a, const void *b);

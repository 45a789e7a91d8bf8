/* What the user asked for, as passes see it. */
#ifndef TARGET_SETTINGS_H
#define TARGET_SETTINGS_H

#include "ir/ir.h"

typedef enum { LIFETIME_AUTO, LIFETIME_KEEP, LIFETIME_STRIP, LIFETIME_UNDEF, LIFETIME_INSERT } lifetime_mode;

typedef struct {
    uint32_t spec_id;
    const char *value; /* As typed: its meaning depends on the constant's type. */
} spec_const_setting;

typedef struct {
    /* The target's version as 10 * major + minor, or 0 where --target-env names no such API. */
    uint32_t vulkan, opencl, opengl;
    bool skip_validation;
    bool allow_run_time_offsets; /* --allow-offset-texture-operand */
    lifetime_mode lifetime;
    bool widen_shared_vectors;  /* --vector-element=all */
    uint32_t coopvec_align;     /* 0: what Vulkan demands. */
    word_span allowed, avoided; /* Capabilities. */
    const spec_const_setting *spec_consts;
    uint32_t spec_const_count;
    bool optimize, inline_all;
    bool strip_debug, strip_nonsemantic, compact_ids;
    bool preserve_bindings, preserve_interface, preserve_spec_constants;
    uint32_t max_clones; /* Of all functions together. */
} pass_settings;

bool target_avoids(const pass_settings *settings, SpvCapability capability);
bool target_allows(const pass_settings *settings, SpvCapability capability);
/* The target's Vulkan version, or else the oldest that takes the module's SPIR-V version. */
uint32_t target_vulkan_version(const ir_module *m, const pass_settings *settings);
/* Whether new code may use the capability: it is not avoided, and the module has it, --allow names it, or
 * every device of that Vulkan version has it. */
bool target_may_use(ir_module *m, const pass_settings *settings, SpvCapability capability);

#endif

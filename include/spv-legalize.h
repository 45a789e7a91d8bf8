/* spv-legalize: turns the SPIR-V that compilers emit into a validated module that computes the same thing.
 *
 *     spvl_options *options = spvl_options_create();
 *     spvl_options_set(options, "target-env", "vulkan1.3");
 *     spvl_result *result;
 *     if (spvl_legalize(options, bytes, size, &result) == SPVL_OK)
 *         use(spvl_result_words(result), spvl_result_word_count(result));
 *     else
 *         complain(spvl_result_diagnostic(result, 0)->message);
 *     spvl_result_destroy(result);
 *     spvl_options_destroy(options);
 *
 * Ownership: the caller owns options and results, and frees each with its destroy function. No call keeps
 *            a pointer that it was given. What an accessor returns lives as long as its object.
 * Threads:   there is no global state. Any number of threads may share an object through const pointers.
 * Growth:    later versions add options, enumerators, and fields at the end of structs. So only the
 *            library makes those structs, and it hands them out one at a time.
 * Text:      messages quote names from the module, which may hold any bytes. Escape them for display. */
#ifndef SPV_LEGALIZE_H
#define SPV_LEGALIZE_H

#include "spv-legalize-base.h"
#include "spv-legalize-matrix.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Such as "0.2.0". */
SPVL_API const char *spvl_version(void);
/* That of the SPIRV-Tools that validates and assembles. */
SPVL_API const char *spvl_validator_version(void);

/* ---- Options. They have the names and values of the command line's long flags, without the dashes. */

typedef struct spvl_options spvl_options;

/* The defaults, or NULL if memory ran out. */
SPVL_API spvl_options *spvl_options_create(void);
/* Accepts NULL. */
SPVL_API void spvl_options_destroy(spvl_options *options);

/* `value` is NULL for an option that takes none. Lists, "spec-const" and the options that run in the order
 * given add to earlier calls; other options replace them. On failure the options stay as they were, and
 * spvl_options_error says why. */
SPVL_API spvl_status spvl_options_set(spvl_options *options, const char *name, const char *value);
/* About the last spvl_options_set: "" if it succeeded. */
SPVL_API const char *spvl_options_error(const spvl_options *options);
/* The most bytes that spvl_legalize takes, so that a caller can stop reading a larger file. */
SPVL_API size_t spvl_options_max_input_size(const spvl_options *options);

typedef struct spvl_info {
    const char *name;
    const char *value; /* The form of an option's value, such as "ENV"; NULL if it takes none. In brackets: it
                          may be left out. */
    const char *summary;
} spvl_info;

/* Each option; and each pass, step of -O and group, which "passes", "enable", "skip" and "print-after" can
 * name. Static; NULL past the last. */
SPVL_API const spvl_info *spvl_option_info(size_t index);
SPVL_API const spvl_info *spvl_pass_info(size_t index);
/* The group that has that pass, which is "optimize" for a step; or NULL. */
SPVL_API const char *spvl_pass_group(size_t index);
/* Whether it runs unless it is left out. For a step: whether "optimize" runs it. */
SPVL_API bool spvl_pass_is_default(size_t index);

/* ---- Legalizing. */

typedef struct spvl_result spvl_result;

/* `input` is `size` bytes at any alignment: a binary module of either byte order, or assembly text.
 * `options` may be NULL for the defaults. The output depends on the input and the options alone.
 *
 * Always sets `*result`, which must be destroyed whatever the status. It is NULL where even a result could
 * not be allocated; every function below takes that as a result that holds one out-of-memory diagnostic. */
SPVL_API spvl_status spvl_legalize(const spvl_options *options, const void *input, size_t size,
                                   spvl_result **result);
SPVL_API void spvl_result_destroy(spvl_result *result);

/* The module, in the host's byte order. NULL and 0 after a failure. */
SPVL_API const uint32_t *spvl_result_words(const spvl_result *result);
SPVL_API size_t spvl_result_word_count(const spvl_result *result);
/* The module in assembly if the option "assembly" is set, and otherwise NULL. */
SPVL_API const char *spvl_result_assembly(const spvl_result *result);
/* Whether the words differ from the input's. */
SPVL_API bool spvl_result_changed(const spvl_result *result);

typedef enum spvl_severity {
    SPVL_SEVERITY_ERROR = 0,
    SPVL_SEVERITY_NOTE = 1,    /* More about the error before it. */
    SPVL_SEVERITY_HINT = 2,    /* What to do about it. */
    SPVL_SEVERITY_WARNING = 3, /* After a success, and only where an option asks for what it tells of. */
} spvl_severity;

/* Every field after `message` is NULL or 0 where it is not known. */
typedef struct spvl_diagnostic {
    spvl_severity severity;
    const char *message;
    const char *instruction; /* In assembly. */
    const char *function;    /* The name of the function that holds the instruction. */
    const char *source_file; /* The shader's own position, from the module's line information. */
    uint32_t source_line;
} spvl_diagnostic;

/* A pass or a group that ran, or one of its members or steps. */
typedef struct spvl_pass_report {
    const char *name;
    bool changed;
    uint64_t rewrites;
    double seconds;
} spvl_pass_report;

typedef enum spvl_feature_kind {
    SPVL_FEATURE_CAPABILITY = 0,
    SPVL_FEATURE_EXTENSION = 1,
} spvl_feature_kind;

/* A declaration that only one of the input and the output has. */
typedef struct spvl_feature_change {
    spvl_feature_kind kind;
    const char *name;
    bool added; /* Or else dropped. */
} spvl_feature_change;

/* The module after a pass that the option "print-after" names. */
typedef struct spvl_snapshot {
    const char *pass;
    const char *assembly;
} spvl_snapshot;

/* These count from 0, and return NULL past the last. After a failure diagnostic 0 is the error. */
SPVL_API const spvl_diagnostic *spvl_result_diagnostic(const spvl_result *result, size_t index);
SPVL_API const spvl_pass_report *spvl_result_pass(const spvl_result *result, size_t index);
SPVL_API const spvl_pass_report *spvl_result_pass_member(const spvl_result *result, size_t pass_index,
                                                         size_t index);
SPVL_API const spvl_feature_change *spvl_result_feature_change(const spvl_result *result, size_t index);
SPVL_API const spvl_snapshot *spvl_result_snapshot(const spvl_result *result, size_t index);

/* ---- What the application must supply to the output. */

typedef enum spvl_binding_kind {
    SPVL_BINDING_OTHER = 0,
    SPVL_BINDING_UNIFORM_BUFFER = 1,
    SPVL_BINDING_STORAGE_BUFFER = 2,
    SPVL_BINDING_SAMPLER = 3,
    SPVL_BINDING_SAMPLED_IMAGE = 4,
    SPVL_BINDING_STORAGE_IMAGE = 5,
    SPVL_BINDING_COMBINED_IMAGE_SAMPLER = 6,
    SPVL_BINDING_UNIFORM_TEXEL_BUFFER = 7,
    SPVL_BINDING_STORAGE_TEXEL_BUFFER = 8,
    SPVL_BINDING_INPUT_ATTACHMENT = 9,
    SPVL_BINDING_ACCELERATION_STRUCTURE = 10,
} spvl_binding_kind;

typedef enum spvl_access {
    SPVL_ACCESS_READ_ONLY = 0,
    SPVL_ACCESS_WRITE_ONLY = 1,
    SPVL_ACCESS_READ_WRITE = 2,
} spvl_access;

/* The first three are WebGPU's GPUShaderStage flags. */
enum { SPVL_STAGE_VERTEX = 1, SPVL_STAGE_FRAGMENT = 2, SPVL_STAGE_COMPUTE = 4, SPVL_STAGE_OTHER = 8 };

/* A resource of the output. Each string is NULL where it does not apply. */
typedef struct spvl_binding {
    const char *name;
    uint32_t set, binding;
    spvl_binding_kind kind;
    uint32_t count; /* Of descriptors; 0 where the array's length is not known yet. */
    spvl_access access;
    uint32_t stages;   /* The SPVL_STAGE flags of the entry points that use it. */
    uint64_t min_size; /* Under the webgpu profile, a buffer's minBindingSize; otherwise 0. */

    const char *format;        /* As GLSL spells it: "rgba8". */
    const char *webgpu_format; /* As WebGPU does: "rgba8unorm". */
    const char *dimension;     /* "1d", "1d-array", "2d", "2d-array", "3d", "cube" or "cube-array". */
    const char *sample_type;   /* "float", "unfilterable-float", "depth", "sint" or "uint". */
    const char *sampler_type;  /* "filtering", "non-filtering" or "comparison". */
    bool multisampled;
    bool compares; /* The image or sampler is used with a depth reference. */

    /* Where it was in the input. The buffer for push constants and host values had no binding. */
    bool has_input_binding;
    uint32_t input_set, input_binding;
    uint32_t input_element; /* Its index in an array or struct of descriptors that was taken apart. */
    bool has_push_constants;
    bool was_input_attachment;
    uint32_t input_attachment_index;
} spvl_binding;

/* A built-in that the output reads from a uniform buffer, as a 32-bit integer. */
typedef struct spvl_host_value {
    const char *name; /* "BaseVertex", "BaseInstance", "ViewIndex" or "DrawIndex". */
    uint32_t set, binding, offset;
} spvl_host_value;

/* A specialization constant that the target cannot override, and that now has its default value. */
typedef struct spvl_frozen_constant {
    uint32_t id;
    const char *name;  /* May be NULL. */
    const char *value; /* As the option "spec-const" takes it. */
    const char *reason;
} spvl_frozen_constant;

/* These count from 0, and return NULL past the last and after a failure. */
SPVL_API const spvl_binding *spvl_result_binding(const spvl_result *result, size_t index);
SPVL_API const spvl_host_value *spvl_result_host_value(const spvl_result *result, size_t index);
SPVL_API const spvl_frozen_constant *spvl_result_frozen_constant(const spvl_result *result, size_t index);

/* ---- Specializing: many variants of one module, each at a cost that follows its own size. */

typedef struct spvl_module spvl_module;

/* These two have the layout of VkSpecializationMapEntry and VkSpecializationInfo, and will not grow. */
typedef struct spvl_specialization_entry {
    uint32_t constant_id;
    uint32_t offset; /* In `data`. */
    size_t size;
} spvl_specialization_entry;

typedef struct spvl_specialization {
    uint32_t entry_count;
    const spvl_specialization_entry *entries;
    size_t data_size;
    const void *data;
} spvl_specialization;

/* Reads and verifies an input as spvl_legalize does, under the limits in `options`. Sets `*module`, to NULL
 * after a failure. Always sets `*result`, which holds the diagnostics and no words. */
SPVL_API spvl_status spvl_module_create(const spvl_options *options, const void *input, size_t size,
                                        spvl_module **module, spvl_result **result);
/* Accepts NULL. Results outlive their module. */
SPVL_API void spvl_module_destroy(spvl_module *module);

/* Freezes the constants that `values` names, deletes the code that they cut off, and then does what
 * spvl_legalize does. Ids are numbered anew. `options` and `values` may be NULL.
 *
 * As in Vulkan, an id that the module lacks is ignored, and a Boolean takes 4 bytes. A size that is not the
 * type's, a value outside the data and an id that is given twice are SPVL_ERROR_ARGUMENT. Other constants
 * stay specializable. */
SPVL_API spvl_status spvl_specialize(const spvl_options *options, const spvl_module *module,
                                     const spvl_specialization *values, spvl_result **result);

#ifdef __cplusplus
}
#endif

#endif

/* The table of options, which the command line shares, and the parsing of their values. */
#include "driver/options.h"
#include "driver/spirv_opt_flags.h"
#include "platform/compiler.h"

#include <stdlib.h>

struct spvl_options {
    pool pool;
    arena arena;
    option_values values;
    const char *error;
};

typedef struct option option;

/* One spvl_options_set. It works on a copy, so that a failure changes nothing. */
typedef struct {
    arena *arena;
    const char *name, *text;
    const option *option;
    option_values values;
    const char *error;
} setting;

struct option {
    spvl_info info;
    bool (*set)(setting *s);
    size_t offset; /* In option_values, for the setters that several options share. */
};

static option_values options_default(void)
{
    return (option_values){
        .passes.max_clones = 65536,
        .validator.max_id_bound = 0x3FFFFF, /* What the specification obliges every consumer to take. */
        .validator.max_control_flow_nesting_depth = 1023,
        .max_input_mib = 128,
        .max_memory_mib = 512,
        .max_growth = 64,
    };
}

PRINTF_LIKE(2, 3) static bool refuse(setting *s, const char *format, ...)
{
    va_list args;
    va_start(args, format);
    s->error = arena_vprintf(s->arena, format, args);
    va_end(args);
    return false;
}

static bool refuse_value(setting *s, const char *value, const char *expected)
{
    return refuse(s, "--%s takes %s, not '%s'", s->name, expected, value);
}

static void *field_of(setting *s)
{
    return (char *)&s->values + s->option->offset;
}

static bool set_flag(setting *s)
{
    *(bool *)field_of(s) = true;
    return true;
}

static bool set_offsets(setting *s)
{
    s->values.validator.allow_offset_texture_operand = s->values.passes.allow_run_time_offsets = true;
    return true;
}

static bool set_wide_bits(setting *s)
{
    s->values.validator.allow_vulkan_32_bit_bitwise = s->values.passes.allow_wide_bit_operations = true;
    return true;
}

static bool set_numbering(setting *s)
{
    s->values.numbering = strcmp(s->name, "compact-ids") == 0 ? IDS_COMPACT : IDS_CANONICAL;
    return true;
}

static bool set_limit(setting *s)
{
    uint32_t *limit = field_of(s);
    return (parse_u32(s->text, 0, limit) && *limit) ||
           refuse_value(s, s->text, "a number from 1 to 4294967295");
}

static uint32_t api_version(const char *target, const char *api)
{
    const char *digits = target + strlen(api);
    return starts_with(target, api) ? (uint32_t)(10 * (digits[0] - '0') + digits[2] - '0') : 0;
}

static bool set_target(setting *s)
{
    const pass *profile = pass_named(s->text);
    s->values.profile = profile && profile->validated_as ? profile : NULL;
    if (s->values.profile)
        s->text = profile->validated_as;
    if (!spirv_tools_knows_target(s->text))
        return refuse_value(
            s, s->text,
            "vulkan1.0 to vulkan1.4, vulkan1.1spv1.4, spv1.0 to spv1.6, opencl1.2 to opencl2.2 "
            "(each also with 'embedded' after it), opengl4.0 to opengl4.5 or webgpu");
    s->values.target = arena_copy_text(s->arena, s->text);
    s->values.passes.vulkan = api_version(s->text, "vulkan");
    s->values.passes.opencl = api_version(s->text, "opencl");
    s->values.passes.opengl = api_version(s->text, "opengl");
    return true;
}

static bool for_each_item(setting *s, bool (*add)(setting *s, const char *item))
{
    for (const char *at = s->text;; at++) {
        size_t length = strcspn(at, ",");
        if (!add(s, arena_printf(s->arena, "%.*s", (int)length, at)))
            return false;
        at += length;
        if (!*at)
            return true;
    }
}

/* The copy's lists share their memory with the original's. A push is safe even so, since the original keeps
 * its own count. */
static bool add_pass(setting *s, const char *name)
{
    pass_vec *list = field_of(s);
    bool is_printed = list == &s->values.printed;
    const pass *p = pass_named(name);
    if (p)
        VEC_PUSH(s->arena, list, p);
    else if (strcmp(name, is_printed ? "all" : "none") == 0)
        s->values.prints_all |= is_printed;
    else
        return refuse_value(s, name,
                            is_printed ? "all, or passes that --list-passes names"
                                       : "none, or passes that --list-passes names");
    return true;
}

static bool add_passes(setting *s)
{
    return for_each_item(s, add_pass);
}

static bool set_passes(setting *s)
{
    s->values.has_selection = true;
    return add_passes(s);
}

static bool add_capability(setting *s, const char *name)
{
    const grammar_entry *entry = grammar_find_name(grammar_find_kind("Capability"), name);
    if (!entry)
        return refuse_value(s, name, "capabilities as SPIR-V spells them, such as VariablePointers");
    VEC_PUSH(s->arena, (u32_vec *)field_of(s), entry->value);
    if (target_allows(&s->values.passes, entry->value) && target_avoids(&s->values.passes, entry->value))
        return refuse(s, "--allow and --avoid both name %s", name);
    return true;
}

static bool set_capabilities(setting *s)
{
    return for_each_item(s, add_capability);
}

/* clang-format off */
#define AT(field) offsetof(option_values, field)
#define FLAG(name, field, summary) {{name, NULL, summary}, set_flag, AT(field)}
#define LIMIT(name, value, field, summary) {{name, value, summary}, set_limit, AT(field)}

static const option option_table[] = {
    {{"target-env", "ENV", "vulkan1.3, webgpu, opencl2.0, spv1.6... (default: the module's version)"}, set_target, 0},
    {{"passes", "A,B", "run only these passes; 'none' only reads and writes"}, set_passes, AT(selected)},
    {{"skip", "A,B", "run all passes but these"}, add_passes, AT(skipped)},
    {{"enable", "A,B", "also run these passes, which are off by default"}, add_passes, AT(selected)},
    {{"allow", "CAP,CAP", "capabilities that lowered code may add"}, set_capabilities, AT(passes.allowed)},
    {{"avoid", "CAP,CAP", "capabilities that the output must not have"}, set_capabilities, AT(passes.avoided)},
    FLAG("assembly", assembly, "write assembly text"),

    {{"compact-ids", NULL, "number the ids from 1 without gaps"}, set_numbering, 0},
    {{"canonicalize-ids", NULL, "number the ids by content, so that similar modules compress together"}, set_numbering, 0},
    FLAG("copy-unknown", copies_unknown, "copy a module that is newer than our grammar, with a warning"),
    FLAG("preserve-bindings", passes.preserved.bindings, "keep unused bindings when optimizing"),
    FLAG("preserve-interface", passes.preserved.interface, "keep unused interface variables when optimizing"),
    FLAG("preserve-spec-constants", passes.preserved.spec_constants, "keep unused specialization constants"),
    FLAG("legalize-hlsl", passes.is_hlsl, "the module is from HLSL, whether or not its OpSource says so"),

    FLAG("skip-validation", passes.skip_validation, "do not validate the output"),
    FLAG("relax-block-layout", validator.relax_block_layout, "validate with relaxed block layout"),
    FLAG("uniform-buffer-standard-layout", validator.uniform_buffer_standard_layout,
         "validate with std430 in uniform buffers"),
    FLAG("scalar-block-layout", validator.scalar_block_layout, "validate with scalar block layout"),
    FLAG("workgroup-scalar-block-layout", validator.workgroup_scalar_block_layout,
         "validate with scalar layout in Workgroup blocks"),
    FLAG("skip-block-layout", validator.skip_block_layout, "do not validate block layout"),
    FLAG("relax-struct-store", validator.relax_struct_store, "accept stores between structs of one layout"),
    FLAG("relax-logical-pointer", validator.relax_logical_pointer, "accept pointers in variables and returns"),
    FLAG("allow-localsizeid", validator.allow_localsizeid, "accept LocalSizeId in any target"),
    {{"allow-offset-texture-operand", NULL, "accept the Offset image operand in any target"}, set_offsets, 0},
    {{"allow-vulkan-32-bit-bitwise", NULL, "accept bit field operations of any width"}, set_wide_bits, 0},

    LIMIT("max-input-size", "MIB", max_input_mib, "the largest input (128)"),
    LIMIT("max-memory", "MIB", max_memory_mib, "the most memory for one module's passes (512)"),
    LIMIT("max-id-bound", "N", validator.max_id_bound, "the largest id bound (4194303)"),
    LIMIT("max-clones", "N", passes.max_clones, "the most clones of functions (65536)"),
    LIMIT("max-growth", "FACTOR", max_growth, "how far an output over 16 MiB may outgrow the input (64)"),
    LIMIT("max-struct-members", "N", validator.max_struct_members, "as in spirv-val (16383)"),
    LIMIT("max-local-variables", "N", validator.max_local_variables, "as in spirv-val (524287)"),
    LIMIT("max-global-variables", "N", validator.max_global_variables, "as in spirv-val (65535)"),
    LIMIT("max-switch-branches", "N", validator.max_switch_branches, "as in spirv-val (16383)"),
    LIMIT("max-function-args", "N", validator.max_function_args, "as in spirv-val (255)"),
    LIMIT("max-control-flow-nesting-depth", "N", validator.max_control_flow_nesting_depth,
          "as in spirv-val (1023)"),
    LIMIT("max-access-chain-indexes", "N", validator.max_access_chain_indexes, "as in spirv-val (255)"),

    {{"print-after", "PASS|all", "show the module after a pass"}, add_passes, AT(printed)},
    FLAG("print-all", prints_all, "the same as --print-after=all"),
    FLAG("validate-after-all", validate_after_all, "check the module after each pass"),
};
/* clang-format on */

/* "a|b|c" as "a, b or c". */
static const char *choices_in_words(arena *a, const char *choices)
{
    int length = (int)strcspn(choices, "|");
    if (!choices[length])
        return choices;
    const char *rest = choices + length + 1;
    return arena_printf(a, "%.*s%s%s", length, choices, strchr(rest, '|') ? ", " : " or ",
                        choices_in_words(a, rest));
}

static void set_pass_option(setting *s, const pass *owner, const pass_option *flag)
{
    const char *expected = NULL;
    if (s->text && flag->check)
        expected = flag->check(s->text);
    else if (s->text && option_choice(flag, s->text) < 0)
        expected = choices_in_words(s->arena, flag->info.value);
    if (expected)
        refuse_value(s, s->text, expected);
    else
        VEC_PUSH(s->arena, &s->values.passes.given,
                 (given_option){owner, flag, s->text ? arena_copy_text(s->arena, s->text) : NULL});
}

static bool add_in_order(setting *s, const char *name)
{
    static const pass_option in_order = {.role = OPTION_RUNS_IN_ORDER};
    VEC_PUSH(s->arena, &s->values.passes.given, (given_option){pass_named(name), &in_order, NULL});
    return true;
}

static void set_spirv_opt_flag(setting *s, const spirv_opt_flag *flag)
{
    if (s->text && (!*s->text || s->text[strspn(s->text, "0123456789.")])) {
        refuse_value(s, s->text, "a number");
        return;
    }
    if (flag->follows_optimizer && s->values.passes.is_hlsl)
        add_in_order(s, "optimize");
    s->text = flag->passes;
    if (s->text)
        for_each_item(s, add_in_order);
}

/* An option of the table above, of a pass, or of spirv-opt. */
typedef struct {
    const spvl_info *info;
    const option *own;
    const pass_option *of_pass;
    const pass *owner;
    const spirv_opt_flag *of_spirv_opt;
} option_entry;

static option_entry option_at(size_t index)
{
    if (index < COUNT_OF(option_table))
        return (option_entry){&option_table[index].info, .own = &option_table[index]};
    index -= COUNT_OF(option_table);
    EACH_PASS(p)
        for (size_t i = 0; p->options && p->options[i]; i++)
            if (index-- == 0)
                return (option_entry){&p->options[i]->info, .of_pass = p->options[i], .owner = p};
    const spirv_opt_flag *flag = spirv_opt_flag_at(index);
    return (option_entry){flag ? &flag->info : NULL, .of_spirv_opt = flag};
}

static void apply(void *context)
{
    setting *s = context;
    option_entry entry;
    for (size_t i = 0; (entry = option_at(i)).info && strcmp(s->name, entry.info->name) != 0;)
        i++;
    if (!entry.info && spirv_opt_refusal(s->name)) {
        refuse(s, "spirv-opt's --%s has no counterpart: %s", s->name, spirv_opt_refusal(s->name));
    } else if (!entry.info) {
        refuse(s, "there is no option --%s", s->name);
    } else if (s->text ? !entry.info->value : entry.info->value && *entry.info->value != '[') {
        refuse(s, "--%s %s", s->name, s->text ? "takes no value" : "needs a value");
    } else if (entry.of_pass) {
        set_pass_option(s, entry.owner, entry.of_pass);
    } else if (entry.of_spirv_opt) {
        set_spirv_opt_flag(s, entry.of_spirv_opt);
    } else {
        s->option = entry.own;
        s->option->set(s);
    }
}

spvl_status spvl_options_set(spvl_options *options, const char *name, const char *value)
{
    if (!options)
        return SPVL_ERROR_ARGUMENT;
    setting s = {
        .arena = &options->arena, .name = name ? name : "", .text = value, .values = options->values};
    if (pool_run(&options->pool, apply, &s) != POOL_OK) {
        options->error = "out of memory";
        return SPVL_ERROR_OUT_OF_MEMORY;
    }
    options->error = s.error;
    if (s.error)
        return SPVL_ERROR_ARGUMENT;
    options->values = s.values;
    return SPVL_OK;
}

spvl_options *spvl_options_create(void)
{
    spvl_options *options = calloc(1, sizeof *options);
    if (options) {
        options->pool = pool_make(SIZE_MAX);
        options->arena = arena_make(&options->pool);
        options->values = options_default();
    }
    return options;
}

void spvl_options_destroy(spvl_options *options)
{
    if (options)
        pool_destroy(&options->pool);
    free(options);
}

const char *spvl_options_error(const spvl_options *options)
{
    return !options ? "there are no options" : options->error ? options->error : "";
}

option_values options_values(const spvl_options *options)
{
    option_values values = options ? options->values : options_default();
    values.passes.is_webgpu = values.profile;
    VEC_EACH(i, &values.selected)
        values.passes.is_webgpu |= values.selected.items[i]->validated_as != NULL;
    /* WebGPU refuses a value for a constant that is not there. */
    values.passes.preserved.spec_constants |= values.passes.is_webgpu;
    return values;
}

size_t spvl_options_max_input_size(const spvl_options *options)
{
    return mebibytes(options_values(options).max_input_mib);
}

const spvl_info *spvl_option_info(size_t index)
{
    return option_at(index).info;
}

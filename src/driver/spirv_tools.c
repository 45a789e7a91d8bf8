#include "driver/spirv_tools.h"

#include "ir/spirv.h"

#include <stdlib.h>
#include <string.h>

#include <spirv-tools/libspirv.h>

/* What one call borrows from SPIRV-Tools. The pool gives it back if copying the answer runs out of memory. */
typedef struct {
    spv_context context;
    spv_diagnostic diagnostic;
    spv_binary binary;
    spv_text text;
} call;

static void release_call(void *foreign)
{
    call *c = foreign;
    spvTextDestroy(c->text);
    spvBinaryDestroy(c->binary);
    spvDiagnosticDestroy(c->diagnostic);
    spvContextDestroy(c->context);
}

/* SPIRV-Tools ends the process when an allocation fails, and C cannot catch its exception. So first ask for
 * as much as it will need; memory that is never touched costs next to nothing. */
static void require_memory(pool *p, uint64_t bytes)
{
    void *volatile probe = bytes < SIZE_MAX ? malloc((size_t)bytes + 1) : NULL;
    if (!probe)
        pool_unwind(p, POOL_OUT_OF_MEMORY);
    free(probe);
}

/* An upper estimate of what validating or disassembling takes. The costs are fitted to the peak memory of
 * spirv-val and spirv-dis on modules that are each mostly of one kind of instruction. */
static uint64_t memory_for_module(word_span module)
{
    enum {
        PER_INSTRUCTION = 230,
        PER_WORD = 72,
        PER_WORD_OF_TEXT = 18,
        PER_BLOCK = 400,
        PER_FUNCTION = 1700
    };
    uint64_t bytes = 0;
    for (uint32_t at = SPIRV_HEADER_WORDS; at < module.count;) {
        uint32_t op = module.words[at] & SpvOpCodeMask, count = module.words[at] >> SpvWordCountShift;
        bool is_text = op == SpvOpString || op == SpvOpSource || op == SpvOpSourceContinued;
        bytes += PER_INSTRUCTION + count * (is_text ? PER_WORD_OF_TEXT : PER_WORD);
        bytes += op == SpvOpLabel ? PER_BLOCK : op == SpvOpFunction ? PER_FUNCTION : 0;
        at += count ? count : 1;
    }
    return bytes;
}

/* A context is a few words, so keeping one between calls would gain nothing. */
static call *begin_call(arena *a, const char *target, uint64_t memory)
{
    call *c = ARENA_NEW(a, call);
    require_memory(a->pool, memory);
    spv_target_env env;
    spvParseTargetEnv(target, &env);
    c->context = spvContextCreate(env);
    pool_defer(a->pool, release_call, c);
    return c;
}

static void end_call(arena *a)
{
    pool_defer(a->pool, NULL, NULL);
}

static const char *message_of(const call *c)
{
    return c->diagnostic ? c->diagnostic->error : "SPIRV-Tools gave no reason";
}

const char *spirv_tools_version(void)
{
    return spvSoftwareVersionString();
}

bool spirv_tools_can_validate(diag *d)
{
    (void)d;
    return true;
}

/* SPIRV-Tools matches a prefix, and so would take vulkan1.23 for vulkan1.2. */
static bool has_target_form(const char *name)
{
    const char *rest = name + strcspn(name, ".");
    if (rest[0] != '.' || !rest[1])
        return false;
    rest += 2;
    return !*rest || strcmp(rest, "embedded") == 0 || (strncmp(rest, "spv1.", 5) == 0 && strlen(rest) == 6);
}

bool spirv_tools_knows_target(const char *target)
{
    return spvParseTargetEnv(target, NULL) && has_target_form(target);
}

static void set_limit(spv_validator_options options, spv_validator_limit limit, uint32_t value)
{
    if (value)
        spvValidatorOptionsSetUniversalLimit(options, limit, value);
}

static spv_validator_options make_validator_options(const validator_settings *s)
{
    spv_validator_options o = spvValidatorOptionsCreate();
    spvValidatorOptionsSetRelaxBlockLayout(o, s->relax_block_layout);
    spvValidatorOptionsSetUniformBufferStandardLayout(o, s->uniform_buffer_standard_layout);
    spvValidatorOptionsSetScalarBlockLayout(o, s->scalar_block_layout);
    spvValidatorOptionsSetWorkgroupScalarBlockLayout(o, s->workgroup_scalar_block_layout);
    spvValidatorOptionsSetSkipBlockLayout(o, s->skip_block_layout);
    spvValidatorOptionsSetRelaxStoreStruct(o, s->relax_struct_store);
    spvValidatorOptionsSetRelaxLogicalPointer(o, s->relax_logical_pointer);
    if (s->before_hlsl_legalization) /* It also sets the one above. */
        spvValidatorOptionsSetBeforeHlslLegalization(o, true);
    spvValidatorOptionsSetAllowLocalSizeId(o, s->allow_localsizeid);
    spvValidatorOptionsSetAllowOffsetTextureOperand(o, s->allow_offset_texture_operand);
    spvValidatorOptionsSetAllowVulkan32BitBitwise(o, s->allow_vulkan_32_bit_bitwise);
    set_limit(o, spv_validator_limit_max_struct_members, s->max_struct_members);
    set_limit(o, spv_validator_limit_max_local_variables, s->max_local_variables);
    set_limit(o, spv_validator_limit_max_global_variables, s->max_global_variables);
    set_limit(o, spv_validator_limit_max_switch_branches, s->max_switch_branches);
    set_limit(o, spv_validator_limit_max_function_args, s->max_function_args);
    set_limit(o, spv_validator_limit_max_control_flow_nesting_depth, s->max_control_flow_nesting_depth);
    set_limit(o, spv_validator_limit_max_access_chain_indexes, s->max_access_chain_indexes);
    set_limit(o, spv_validator_limit_max_id_bound, s->max_id_bound);
    return o;
}

validator_fault spirv_tools_validate(arena *a, const char *target, const validator_settings *settings,
                                     word_span module, bool with_names)
{
    call *c = begin_call(a, target, memory_for_module(module));
    spv_validator_options options = make_validator_options(settings);
    spvValidatorOptionsSetFriendlyNames(options, with_names);
    spv_const_binary_t binary = {module.words, module.count};
    spv_result_t status = spvValidateWithOptions(c->context, options, &binary, &c->diagnostic);
    spvValidatorOptionsDestroy(options);
    validator_fault fault = {0};
    if (status != SPV_SUCCESS) {
        fault.message = arena_copy_text(a, message_of(c));
        fault.instruction = c->diagnostic ? c->diagnostic->position.index : 0;
    }
    end_call(a);
    return fault;
}

bool spirv_tools_assemble(arena *a, diag *d, const char *target, const char *text, size_t size,
                          word_span *module)
{
    enum { MEMORY_PER_CHARACTER = 8 };
    call *c = begin_call(a, target, (uint64_t)size * MEMORY_PER_CHARACTER);
    bool ok = spvTextToBinary(c->context, text, size, &c->binary, &c->diagnostic) == SPV_SUCCESS;
    if (ok) {
        module->count = (uint32_t)c->binary->wordCount;
        module->words = arena_copy(a, c->binary->code, module->count, sizeof(uint32_t));
    } else {
        spv_position_t at = c->diagnostic ? c->diagnostic->position : (spv_position_t){0};
        diag_error(d, DIAG_MALFORMED, "the assembly is wrong at line %zu, column %zu: %s", at.line + 1,
                   at.column + 1, message_of(c));
    }
    end_call(a);
    return ok;
}

const char *spirv_tools_disassemble(arena *a, diag *d, word_span module)
{
    call *c = begin_call(a, "spv1.6", memory_for_module(module));
    uint32_t style = SPV_BINARY_TO_TEXT_OPTION_INDENT | SPV_BINARY_TO_TEXT_OPTION_FRIENDLY_NAMES;
    const char *text = NULL;
    if (spvBinaryToText(c->context, module.words, module.count, style, &c->text, &c->diagnostic) ==
        SPV_SUCCESS)
        text = arena_copy(a, c->text->str, c->text->length + 1, 1);
    else
        diag_error(d, DIAG_MALFORMED, "the module cannot be written as assembly: %s", message_of(c));
    end_call(a);
    return text;
}

#include "driver/validation.h"

static uint32_t minor_version(word_span module)
{
    return module.words[1] >> 8 & 0xFF;
}

/* Without --target-env, each module is held to its own version of SPIR-V. */
static const char *target_of(job *j, word_span module)
{
    if (j->options.target)
        return j->options.target;
    return arena_printf(&j->result->arena, "spv1.%u", minor_version(module));
}

validator_fault validate_for_target(job *j, const validator_settings *settings, word_span module,
                                    bool with_names)
{
    return spirv_tools_validate(&j->result->arena, target_of(j, module), settings, module, with_names);
}

validator_fault validate_input(job *j, const validator_settings *settings)
{
    static const char *const later_vulkan[] = {[4] = "vulkan1.1spv1.4", [5] = "vulkan1.2", [6] = "vulkan1.3"};
    uint32_t minor = minor_version(j->input);
    if (!j->options.profile || minor >= COUNT_OF(later_vulkan) || !later_vulkan[minor])
        return validate_for_target(j, settings, j->input, false);
    return spirv_tools_validate(&j->result->arena, later_vulkan[minor], settings, j->input, false);
}

bool is_valid_for_target(job *j, word_span module)
{
    return !validate_for_target(j, &j->options.validator, module, false).message;
}

/* In the order of the binary, from 1. */
static const ir_inst *nth_instruction(const ir_module *m, size_t n)
{
    IR_EACH_LIST(list, m)
        IR_EACH(inst, list)
            if (--n == 0)
                return inst;
    return NULL;
}

char *fault_sentence(job *j, validator_fault fault)
{
    char *text = arena_copy_text(&j->result->arena, fault.message);
    char *appended = NULL;
    for (char *at = text; fault.instruction && (at = strstr(at, "\n  ")); at++)
        appended = at;
    char *end = appended ? appended : text + strlen(text);
    while (end > text && end[-1] == '\n')
        end--;
    *end = 0;
    for (char *at = text; (at = strchr(at, '\n'));)
        *at = ' ';
    return text;
}

void report_invalid(job *j, ir_module *m, word_span module)
{
    validator_fault fault = validate_for_target(j, &j->options.validator, module, true);
    const char *sentence = fault_sentence(j, fault);
    ir_error(m, DIAG_ILLEGAL, fault.instruction ? nth_instruction(m, fault.instruction) : NULL,
             "the output is not valid for %s: %s", target_of(j, module), sentence);
}

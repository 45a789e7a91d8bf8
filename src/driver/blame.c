#include "driver/blame.h"

#include "driver/validation.h"

/* Passes renumber and clone, so two messages are alike if they differ in numbers alone. */
static bool is_same_fault(job *j, validator_fault a, validator_fault b)
{
    if (!a.message || !b.message)
        return false;
    const char *x = fault_sentence(j, a), *y = fault_sentence(j, b);
    for (;; x++, y++) {
        x += strspn(x, "0123456789");
        y += strspn(y, "0123456789");
        if (*x != *y || !*x)
            return *x == *y;
    }
}

/* Whether an instruction of the input starts with the `count` words. */
static bool input_has(const job *j, const uint32_t *words, uint32_t count)
{
    for (uint32_t at = SPIRV_HEADER_WORDS; at < j->input.count; at += j->input.words[at] >> SpvWordCountShift)
        if (j->input.words[at] == *words && memcmp(&j->input.words[at], words, count * sizeof *words) == 0)
            return true;
    return false;
}

static bool input_has_op(const job *j, SpvOp op)
{
    for (uint32_t at = SPIRV_HEADER_WORDS; at < j->input.count; at += j->input.words[at] >> SpvWordCountShift)
        if ((j->input.words[at] & SpvOpCodeMask) == (uint32_t)op)
            return true;
    return false;
}

/* Whether the input has, word for word, the output's instruction number `n`. */
static bool input_has_instruction(const job *j, word_span output, size_t n)
{
    uint32_t at = SPIRV_HEADER_WORDS;
    while (n > 1 && at < output.count) {
        at += output.words[at] >> SpvWordCountShift;
        n--;
    }
    return n && at < output.count && input_has(j, &output.words[at], output.words[at] >> SpvWordCountShift);
}

static bool is_too_new(validator_fault fault)
{
    return strstr(fault.message, "Invalid SPIR-V binary version");
}

static const char *remedy(job *j, validator_fault fault)
{
    if (strstr(fault.message, "layout rules"))
        return "if the device has scalar block layout, pass --scalar-block-layout";
    if (is_too_new(fault))
        return "compile for this target, or pass a later --target-env";
    if (j->options.has_selection || j->options.skipped.count)
        return "let every pass run, or else fix what made the input";
    return "fix what made the input, or check --target-env";
}

/* A flag that puts a value of the user's into the module, or NULL. */
static const char *specializing_flag(const job *j)
{
    VEC_EACH(i, &j->options.passes.given) {
        const given_option *given = &j->options.passes.given.items[i];
        if (given->option->specializes)
            return given->option->info.name;
    }
    return NULL;
}

/* What the validator passes over in an input, and meets once a pass has rewritten it; or NULL. */
static const char *unchecked_in_input(const job *j, validator_fault fault)
{
    bool is_kernel = input_has(j, WORDS(2 << SpvWordCountShift | SpvOpCapability, SpvCapabilityKernel));
    if (strstr(fault.message, "Vulkan spec BuiltIn") || strstr(fault.message, "Vulkan spec allows BuiltIn"))
        return "the type or stage of a built-in that no instruction uses";
    if (strstr(fault.message, "ecorat") && input_has_op(j, SpvOpDecorationGroup))
        return "all that a decoration group carries";
    if ((strstr(fault.message, "cannot store to Uniform Blocks") || strstr(fault.message, "is read-only")) &&
        (input_has_op(j, SpvOpCopyMemory) || is_kernel))
        return "a write to read-only memory by a copy or through a cast";
    if ((strstr(fault.message, "Memory Semantics") || strstr(fault.message, "scope value")) && is_kernel)
        return "a scope or memory semantics that a kernel computes";
    if (strstr(fault.message, "array length") && input_has_op(j, SpvOpSpecConstant))
        return "a length that is a specialization constant";
    return j->had_nested_buffer_arrays ? "the blocks in an array of arrays" : NULL;
}

void blame_input_or_us(job *j, ir_module *m, word_span output)
{
    const validator_settings *strict = &j->options.validator;
    validator_fault ours = validate_for_target(j, strict, output, false);
    validator_fault theirs = validate_input(j, strict);
    const char *specializer = specializing_flag(j);
    if (!theirs.message && is_too_new(ours)) {
        diag_hint(&j->diag, "pass an older --spirv-version, or a later --target-env");
        return;
    }
    if (!theirs.message && specializer) {
        ir_error_note(m, NULL,
                      "the input passes the validator, which does not see the values that flags set");
        diag_hint(&j->diag, "check the values that --%s sets; if they are right, " PLEASE_REPORT,
                  specializer);
        return;
    }
    const char *unchecked = theirs.message ? NULL : unchecked_in_input(j, ours);
    if (unchecked) {
        ir_error_note(m, NULL, "the input passes the validator, which does not check %s", unchecked);
        diag_hint(&j->diag, "%s", remedy(j, ours));
        return;
    }
    if (!theirs.message) {
        j->diag.kind = DIAG_INTERNAL;
        diag_hint(&j->diag, "the input is valid, so " PLEASE_REPORT);
        return;
    }
    /* The validator stops at the first fault, which may be one that we repaired. Have it overlook those it
     * can. */
    validator_settings lenient = *strict;
    lenient.before_hlsl_legalization = true;
    if (is_same_fault(j, ours, theirs) || is_same_fault(j, ours, validate_input(j, &lenient))) {
        ir_error_note(m, NULL, "the input has the same fault, and no pass that ran claims to repair it");
        diag_hint(&j->diag, "%s", remedy(j, ours));
    } else if (input_has_instruction(j, output, ours.instruction)) {
        ir_error_note(m, NULL,
                      "the input is invalid too, and no pass changed this instruction, so the fault is "
                      "most likely the input's");
        diag_hint(&j->diag, "%s", remedy(j, ours));
    } else {
        ir_error_note(m, NULL, "the input is invalid too, but its first fault is another: %s",
                      fault_sentence(j, theirs));
        diag_hint(&j->diag, "if this instruction's fault is not in the input, " PLEASE_REPORT);
    }
}

void blame_pass(job *j, const char *name)
{
    j->diag.kind = DIAG_INTERNAL;
    j->diag.hint = arena_printf(&j->result->arena, "the %s pass caused it, so " PLEASE_REPORT, name);
}

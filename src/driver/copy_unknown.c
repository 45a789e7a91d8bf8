#include "driver/copy_unknown.h"

#include "driver/plan.h"

#include <string.h>

/* Whether the words after `first` start with the text. */
static bool has_prefix(word_span inst, uint32_t first, const char *text)
{
    return inst.count > first && (inst.count - first) * sizeof(uint32_t) >= strlen(text) &&
           memcmp(inst.words + first, text, strlen(text)) == 0;
}

/* What shows that the module is of no use as it is, or NULL. Only the lengths of instructions can be trusted.
 */
static const char *fault_in_words(const job *j)
{
    uint32_t op = SpvOpNop;
    bool has_model = false;
    for (uint32_t at = SPIRV_HEADER_WORDS; at < j->input.count;
         at += j->input.words[at] >> SpvWordCountShift) {
        word_span inst = {j->input.words + at, j->input.words[at] >> SpvWordCountShift};
        op = inst.words[0] & SpvOpCodeMask;
        if (!inst.count || inst.count > j->input.count - at)
            return "it is damaged";
        has_model |= op == SpvOpMemoryModel;
        if (op == SpvOpName && has_prefix(inst, 2, "src."))
            return "it is from dxc -fcgl, and needs legalizing";
        if (op == SpvOpExtension && has_prefix(inst, 1, "SPV_NV_cooperative_vector") &&
            plan_wants(&j->options, pass_named("coopvec")))
            return "its cooperative vectors need lowering";
    }
    return has_model && op == SpvOpFunctionEnd ? NULL : "it is damaged";
}

/* Optimizing and stripping may be left undone. Any other flag promises something of the output. */
static bool options_promise_a_change(const option_values *o)
{
    VEC_EACH(i, &o->passes.given) {
        const given_option *given = &o->passes.given.items[i];
        bool is_optional =
            given->owner->phases || given->owner->has_steps || given->owner == pass_named("strip");
        if (!is_optional && given->option->role != OPTION_CONFIGURES)
            return true;
    }
    VEC_EACH(i, &o->selected)
        if (o->selected.items[i]->selection == PASS_ON_REQUEST && !o->selected.items[i]->phases &&
            !o->selected.items[i]->has_steps)
            return true;
    return o->passes.avoided.count || o->passes.is_hlsl || o->passes.is_webgpu || o->assembly;
}

bool copy_unknown(job *j)
{
    const char *fault = fault_in_words(j);
    if (!fault && options_promise_a_change(&j->options))
        fault = "the options ask for a change to it";
    if (!j->options.copies_unknown) {
        if (!fault)
            j->diag.hint =
                "use a newer spv-legalize, or let the module through unchanged with --copy-unknown";
        return false;
    }
    if (fault) {
        j->diag.hint = arena_printf(&j->result->arena,
                                    "--copy-unknown does not let the module through, since %s", fault);
        return false;
    }
    result_add_warning(j->result, arena_printf(&j->result->arena,
                                               "the module is copied unchanged and is not validated: %s",
                                               j->diag.error.text));
    diag_clear(&j->diag);
    j->output = j->input;
    return true;
}

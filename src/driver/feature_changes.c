/* The capabilities and extensions that only one of the input and the output declares. */
#include "driver/result.h"

/* The OpCapability or OpExtension at word `at` of a module that the reader took, or nothing. */
static word_span declaration_at(word_span module, uint32_t at)
{
    uint32_t op = at < module.count ? module.words[at] & SpvOpCodeMask : SpvOpNop;
    if (op != SpvOpCapability && op != SpvOpExtension)
        return (word_span){0};
    return (word_span){module.words + at, module.words[at] >> SpvWordCountShift};
}

static spvl_feature_change describe(spvl_result *result, word_span declaration, bool added)
{
    if ((declaration.words[0] & SpvOpCodeMask) == SpvOpExtension)
        return (spvl_feature_change){SPVL_FEATURE_EXTENSION,
                                     result_keep(result, (const char *)&declaration.words[1]), added};
    return (spvl_feature_change){SPVL_FEATURE_CAPABILITY,
                                 grammar_value_name("Capability", declaration.words[1]), added};
}

/* Adds what `module` declares and `other` does not. */
static void add_difference(spvl_result *result, word_span module, word_span other, bool added)
{
    arena *a = &result->arena;
    interner seen = {0};
    word_span d;
    for (uint32_t at = SPIRV_HEADER_WORDS; (d = declaration_at(other, at)).count; at += d.count)
        interner_add(a, &seen, d.words, d.count);
    for (uint32_t at = SPIRV_HEADER_WORDS; (d = declaration_at(module, at)).count; at += d.count) {
        uint32_t known = seen.spans.count;
        if (interner_add(a, &seen, d.words, d.count) > known)
            VEC_PUSH(a, &result->feature_changes, describe(result, d, added));
    }
}

void result_add_feature_changes(spvl_result *result, word_span input)
{
    add_difference(result, result->module, input, true);
    add_difference(result, input, result->module, false);
}

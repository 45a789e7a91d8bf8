/* Any bytes through the reader, the verifier, the writer, the validator and the disassembler. */
#include "mutate.h"
#include "target.h"

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    size_t mutated = seed % 3 ? mutate_module(bytes, size, capacity, seed) : 0;
    return mutated ? mutated : LLVMFuzzerMutate(bytes, size, capacity);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    spvl_options *options = spvl_options_create();
    set_option(options, "passes", "none");
    if (size % 8 == 0)
        set_option(options, "target-env", "vulkan1.4");
    if (size % 3 == 0)
        set_option(options, "assembly", NULL);
    spvl_result *first = legalize(options, bytes, size);
    if (first) {
        set_option(options, "skip-validation", NULL);
        spvl_result *second = legalize(options, spvl_result_words(first), spvl_result_word_count(first) * 4);
        insist(second && !spvl_result_changed(second), "the writer's output does not read back as it is");
        spvl_result_destroy(second);
    }
    spvl_result_destroy(first);
    spvl_options_destroy(options);
    return 0;
}

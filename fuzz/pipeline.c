/* Modules through every pass, and through the optimizer too where OPTIMIZE is 1. The low 16 and the high 8
 * bits of the header's generator word choose the options, so that an input is a module that spv-legalize can
 * read as it is. */
#include "mutate.h"
#include "target.h"

#include <string.h>

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    size_t mutated = mutate_module(bytes, size, capacity, seed);
    return mutated ? mutated : LLVMFuzzerMutate(bytes, size, capacity);
}

static spvl_options *options_for(uint32_t bits)
{
    static const struct {
        const char *name, *value;
    } flags[32] = {
        {"target-env", "vulkan1.3"},
        {"target-env", "opencl2.2"},
        {"lifetime", "undef"},
        {"lifetime", "insert"},
        {"vector-element", "all"},
        {"avoid", "VariablePointers,VariablePointersStorageBuffer,GenericPointer"},
        {"allow", "DotProduct,AtomicFloat32AddEXT,StorageImageReadWithoutFormat,StorageBuffer16BitAccess"},
        {"coopvec-align", "4"},
        {"spec-const", "0=3"},
        {"compact-ids", NULL},
        {"strip-debug", NULL},
        {"strip-nonsemantic", NULL},
        {"skip", "address-space"},
        {OPTIMIZE ? "inline-entry-points-exhaustive" : "skip", OPTIMIZE ? NULL : "image,lifetime"},
        {"preserve-bindings", NULL},
        {"preserve-interface", NULL},
        [24] = {"target-env", "webgpu"},
        {"spirv-version", "1.0"},
        {"spirv-version", "1.6"},
        {"sampler-bindings", "interleave"},
        {"storage-image-format", "r32f"},
        {"drop-point-size", NULL},
        {"coopvec-sums", "f16"},
        {"avoid", "LongVectorEXT"},
    };
    spvl_options *options = spvl_options_create();
    set_option(options, "max-memory",
               "128"); /* The limit itself is tested elsewhere, and is slow to reach. */
    if (OPTIMIZE)
        set_option(options, "optimize", NULL);
    for (int i = 0; i < 32; i++)
        if (bits >> i & 1 && flags[i].name)
            set_option(options, flags[i].name, flags[i].value);
    return options;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint32_t header[3] = {0};
    if (size < sizeof header)
        return 0;
    memcpy(header, bytes, sizeof header);
    spvl_options *options = options_for(header[2]);
    spvl_result_destroy(legalize(options, bytes, size));
    spvl_options_destroy(options);
    return 0;
}

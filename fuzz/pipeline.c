/* Modules through every pass, and through the optimizer too where OPTIMIZE is 1. The header's generator word
 * chooses the options, so that an input is a module that spv-legalize can read as it is. */
#include "mutate.h"
#include "target.h"

#include <string.h>

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    size_t mutated = mutate_module(bytes, size, capacity, seed);
    return mutated ? mutated : LLVMFuzzerMutate(bytes, size, capacity);
}

typedef struct {
    const char *name, *value;
} flag;

/* These are seldom combined, so an input has at most one. */
static flag rare_flag(uint32_t bits)
{
    static const flag flags[] = {
        {"canonicalize-ids", NULL},
        {"flatten-decorations", NULL},
        {"set-spec-const-default-value", "0:2 1:1"},
        {"freeze-spec-const", NULL},
        {"fold-spec-const-op-composite", NULL},
        {"convert-to-sampled-image", "0:0"},
        {"split-combined-image-sampler", NULL},
        {"descriptor-scalar-replacement", NULL},
        {"resolve-binding-conflicts", NULL},
        {"replace-desc-array-access-using-var-index", NULL},
        {"remove-unused-interface-variables", NULL},
        {"relax-float-ops", NULL},
        {"convert-relaxed-to-half", NULL},
        {"upgrade-memory-model", NULL},
        {"modify-maximal-reconvergence", "add"},
        {"switch-descriptorset", "0:1"},
        {"spread-volatile-semantics", NULL},
        {"flip-vertex-y", NULL},
        {"merge-return", NULL},
        {"loop-unroll", NULL},
        {"legalize-hlsl", NULL},
        {"allow", "GroupNonUniformArithmetic,Int64,RoundingModeRTE,DenormPreserve"},
        {"avoid", "ReplicatedCompositesEXT"},
        {"coopvec-matrix-format", "2"},
    };
    uint32_t number = (bits & RARE_FLAG_NUMBER) >> RARE_FLAG_SHIFT;
    return bits & HAS_RARE_FLAG ? flags[number % (sizeof flags / sizeof *flags)] : (flag){0};
}

static spvl_options *options_for(uint32_t bits)
{
    static const flag flags[32] = {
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
    flag rare = rare_flag(bits);
    if (rare.name)
        set_option(options, rare.name, rare.value);
    return options;
}

static void specialize(const spvl_options *options, const uint8_t *bytes, size_t size)
{
    static const uint32_t data[] = {1, 0};
    static const spvl_specialization_entry entries[] = {{1, 0, sizeof *data},
                                                        {2, sizeof *data, sizeof *data}};
    spvl_module *module;
    spvl_result *result;
    spvl_status status = spvl_module_create(options, bytes, size, &module, &result);
    insist(status != SPVL_ERROR_INTERNAL, "reading a module failed by our fault");
    spvl_result_destroy(result);
    if (status != SPVL_OK)
        return;
    status = spvl_specialize(options, module, &(spvl_specialization){2, entries, sizeof data, data}, &result);
    spvl_result_destroy(checked(status, result));
    spvl_module_destroy(module);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint32_t header[3] = {0};
    if (size < sizeof header)
        return 0;
    memcpy(header, bytes, sizeof header);
    spvl_options *options = options_for(header[2]);
    if (header[2] & IS_SPECIALIZED)
        specialize(options, bytes, size);
    else
        spvl_result_destroy(legalize(options, bytes, size));
    spvl_options_destroy(options);
    return 0;
}

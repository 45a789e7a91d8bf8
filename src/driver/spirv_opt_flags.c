#include "driver/spirv_opt_flags.h"

#include "support/vec.h"

#include <string.h>

/* clang-format off */
#define RUNS(name, value, passes) {{name, value, "as --enable=" passes ", at this place"}, passes, false}
#define BINDS(name, passes, summary) {{name, NULL, summary}, passes, true}
#define BY_DEFAULT(name) {{name, NULL, "accepted: the default passes do this"}, NULL, false}
#define FOR_DRIVER(name, value) {{name, value, "accepted, and left to the driver"}, NULL, false}

static const spirv_opt_flag flags[] = {
    BINDS("descriptor-scalar-replacement", "descriptor-shapes,split-descriptor-arrays", "give each descriptor in an array or a struct a binding"),
    BINDS("descriptor-array-scalar-replacement", "descriptor-shapes,split-descriptor-arrays", "the same, since no struct of descriptors is legal"),
    BINDS("descriptor-composite-scalar-replacement", "descriptor-shapes", "give each descriptor in a struct a binding"),
    BINDS("resolve-binding-conflicts", "resolve-binding-conflicts", "renumber bindings until each resource has its own"),
    {{"replace-desc-array-access-using-var-index", NULL, "turn a run-time index of descriptors into a switch"}, "constant-descriptor-indices", false},

    RUNS("ccp", NULL, "simplify"),
    RUNS("cfg-cleanup", NULL, "simplify,merge-blocks"),
    RUNS("combine-access-chains", NULL, "simplify"),
    RUNS("convert-local-access-chains", NULL, "sroa,mem2reg"),
    RUNS("copy-propagate-arrays", NULL, "sroa,mem2reg,copy-propagation,dce"),
    RUNS("eliminate-dead-branches", NULL, "simplify"),
    RUNS("eliminate-dead-code-aggressive", NULL, "dead-functions,dce,dead-globals"),
    RUNS("eliminate-dead-const", NULL, "dead-constants"),
    RUNS("eliminate-dead-functions", NULL, "dead-functions"),
    RUNS("eliminate-dead-inserts", NULL, "simplify,dce"),
    RUNS("eliminate-dead-variables", NULL, "dead-globals"),
    RUNS("eliminate-insert-extract", NULL, "simplify"),
    RUNS("eliminate-local-multi-store", NULL, "mem2reg"),
    RUNS("eliminate-local-single-block", NULL, "mem2reg,simplify"),
    RUNS("eliminate-local-single-store", NULL, "mem2reg"),
    RUNS("if-conversion", NULL, "if-conversion"),
    RUNS("local-redundancy-elimination", NULL, "simplify"),
    RUNS("loop-unroll", NULL, "merge-blocks,mem2reg,simplify,unroll-all"),
    RUNS("merge-blocks", NULL, "merge-blocks,merge-latches"),
    RUNS("merge-return", NULL, "merge-returns,mem2reg"),
    RUNS("private-to-local", NULL, "global-variables"),
    RUNS("redundancy-elimination", NULL, "simplify"),
    RUNS("remove-duplicates", NULL, "merge-duplicates"),
    RUNS("simplify-instructions", NULL, "simplify"),
    RUNS("ssa-rewrite", NULL, "mem2reg"),
    RUNS("unify-const", NULL, "merge-duplicates"),
    RUNS("vector-dce", NULL, "simplify,dce"),
    RUNS("reduce-load-size", "[RATIO]", "narrow-aggregates"),
    RUNS("scalar-replacement", "[N]", "sroa"),

    BY_DEFAULT("before-hlsl-legalization"),
    BY_DEFAULT("fix-func-call-param"),
    BY_DEFAULT("fix-storage-class"),
    BY_DEFAULT("legalize-multidim-array"),
    BY_DEFAULT("trim-capabilities"),

    FOR_DRIVER("loop-fission", "N"),
    FOR_DRIVER("loop-fusion", "N"),
    FOR_DRIVER("loop-invariant-code-motion", NULL),
    FOR_DRIVER("loop-peeling", NULL),
    FOR_DRIVER("loop-peeling-threshold", "N"),
    FOR_DRIVER("loop-unroll-partial", "N"),
    FOR_DRIVER("loop-unswitch", NULL),
    FOR_DRIVER("strength-reduction", NULL),
    {{"wrap-opkill", NULL, "accepted: inlining here needs no such preparation"}, NULL, false},
};

static const struct {
    const char *name, *reason;
} refused[] = {
    {"amd-ext-to-khr", "no pass rewrites AMD's instructions. Use GL_KHR_shader_subgroup in the source; --avoid=Groups finds the modules that do not"},
    {"eliminate-dead-input-components", "no pass shortens an input. -O removes the inputs that are not used at all"},
    {"graphics-robust-access", "no pass clamps indices. Enable the device's robustBufferAccess, or run spirv-opt with this flag afterwards"},
    {"replace-invalid-opcode", "it would replace a result with a made-up one. -O deletes such an instruction where it is dead, and validation names it where it is not"},
    {"struct-packing", "no pass moves a buffer's members. Choose the layout in the front end, and validate it with a flag such as --scalar-block-layout"},
    {"workaround-1209", "no pass takes OpUnreachable out of loops, for that one old driver. -O deletes the blocks that nothing names"},
};
/* clang-format on */

const spirv_opt_flag *spirv_opt_flag_at(size_t index)
{
    return index < COUNT_OF(flags) ? &flags[index] : NULL;
}

const char *spirv_opt_refusal(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(refused); i++)
        if (strcmp(name, refused[i].name) == 0)
            return refused[i].reason;
    return NULL;
}

#include "legalize/abbreviations.h"

#include <string.h>

/* The flags of version 0.1. No other can be abbreviated, so a new flag never changes what an abbreviation
 * means. */
/* clang-format off */
static const char *const names[] = {
    "allow", "allow-localsizeid", "allow-offset-texture-operand", "allow-vulkan-32-bit-bitwise", "assembly",
    "avoid", "before-hlsl-legalization", "check", "compact-ids", "coopvec-align", "fix-storage-class",
    "help", "inline-entry-points-exhaustive", "jobs", "legalize-hlsl", "lifetime", "list-passes",
    "max-access-chain-indexes", "max-clones", "max-control-flow-nesting-depth", "max-function-args",
    "max-global-variables", "max-growth", "max-id-bound", "max-input-size", "max-local-variables",
    "max-memory", "max-struct-members", "max-switch-branches", "optimize", "out-dir", "output", "passes",
    "preserve-bindings", "preserve-interface", "preserve-spec-constants", "print-after",
    "relax-block-layout", "relax-logical-pointer", "relax-struct-store", "report", "scalar-block-layout",
    "skip", "skip-block-layout", "skip-validation", "spec-const", "strip-debug", "strip-nonsemantic",
    "target-env", "trim-capabilities", "uniform-buffer-standard-layout", "validate-after-all",
    "vector-element", "version", "workgroup-scalar-block-layout",
};
/* clang-format on */

void expand_abbreviation(const char *start, const char **first, const char **second)
{
    const char **found = first;
    for (size_t i = 0; *start && i < sizeof names / sizeof *names; i++)
        if (strncmp(names[i], start, strlen(start)) == 0) {
            *found = names[i];
            found = second;
        }
}

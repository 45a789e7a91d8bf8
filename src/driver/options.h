/* What is behind spvl_options. */
#pragma once

#include "driver/passes.h"
#include "driver/spirv_tools.h"
#include "writer/writer.h"

#include <spv-legalize.h>

typedef struct {
    pass_settings passes;
    validator_settings validator;
    const char *target;  /* As SPIRV-Tools names it. NULL: the module's own version. */
    const pass *profile; /* The one that --target-env names, or NULL. */
    bool has_selection;  /* No pass runs by default. */
    pass_vec selected, skipped, printed;
    id_numbering numbering;
    bool prints_all, copies_unknown, assembly, validate_after_all;
    uint32_t max_input_mib, max_memory_mib, max_growth;
} option_values;

/* NULL gives the defaults. */
option_values options_values(const spvl_options *options);

static inline size_t mebibytes(uint32_t count)
{
    uint64_t bytes = (uint64_t)count << 20;
    return bytes < SIZE_MAX ? (size_t)bytes : SIZE_MAX;
}

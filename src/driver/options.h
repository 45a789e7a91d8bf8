/* What is behind spvl_options. */
#ifndef DRIVER_OPTIONS_H
#define DRIVER_OPTIONS_H

#include "driver/spirv_tools.h"
#include "target/settings.h"

#include <spv-legalize.h>

typedef struct {
    pass_settings passes;
    validator_settings validator;
    const char *target;                  /* NULL: the module's own version. */
    bool has_selection;                  /* Only `selected` run. */
    uint32_t selected, skipped, printed; /* Sets of passes, by pass_number. */
    bool assembly, validate_after_all;
    uint32_t max_input_mib, max_memory_mib, max_growth;
} option_values;

/* NULL gives the defaults. */
option_values options_values(const spvl_options *options);

static inline size_t mebibytes(uint32_t count)
{
    uint64_t bytes = (uint64_t)count << 20;
    return bytes < SIZE_MAX ? (size_t)bytes : SIZE_MAX;
}

#endif

/* What is behind spvl_result. */
#ifndef DRIVER_RESULT_H
#define DRIVER_RESULT_H

#include "support/diag.h"
#include "support/map.h"

#include <spv-legalize.h>

struct spvl_result {
    pool pool;
    arena arena;
    bool is_out_of_memory; /* Then nothing else is set. */
    word_span module;
    const char *assembly;
    bool changed;
    VEC(spvl_diagnostic) diagnostics;
    VEC(spvl_pass_report) passes;
    VEC(spvl_feature_change) feature_changes;
    VEC(spvl_snapshot) snapshots;
};

/* NULL if memory ran out. */
spvl_result *result_create(void);
/* Drops all that it holds. */
void result_set_out_of_memory(spvl_result *result);

/* Copies the error, its notes and its hint. */
void result_add_diagnostics(spvl_result *result, const diag *d);
/* Compares the declarations of `input` with those of the result's module. */
void result_add_feature_changes(spvl_result *result, word_span input);

#endif

/* What is behind spvl_result. */
#pragma once

#include "transform/pass.h"

#include <spv-legalize.h>

typedef struct {
    spvl_pass_report total;
    VEC(spvl_pass_report) members;
} report_row;

struct spvl_result {
    pool pool;
    arena arena;
    bool is_out_of_memory; /* Then nothing else is set. */
    word_span module;
    const char *assembly;
    bool changed;
    VEC(spvl_diagnostic) diagnostics;
    VEC(report_row) passes;
    VEC(spvl_feature_change) feature_changes;
    VEC(spvl_snapshot) snapshots;
    VEC(spvl_binding) bindings;
    VEC(spvl_host_value) host_values;
    VEC(spvl_frozen_constant) frozen_constants;
};

/* NULL if memory ran out. */
spvl_result *result_create(void);
/* Drops all that it holds. */
void result_set_out_of_memory(spvl_result *result);

/* A copy that lives as long as the result. NULL stays NULL. */
const char *result_keep(spvl_result *result, const char *text);
/* Copies the error, its notes and its hint. */
void result_add_diagnostics(spvl_result *result, const diag *d);
/* Sums up what the passes did. It replaces the report of an earlier attempt. */
void result_set_passes(spvl_result *result, const pass_run *runs, uint32_t count);
/* Compares the declarations of `input` with those of the result's module. */
void result_add_feature_changes(spvl_result *result, word_span input);
void result_add_warning(spvl_result *result, const char *text);

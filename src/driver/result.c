#include "driver/result.h"

#include <stdlib.h>

spvl_result *result_create(void)
{
    spvl_result *result = calloc(1, sizeof *result);
    if (result) {
        result->pool = pool_make(SIZE_MAX);
        result->arena = arena_make(&result->pool);
    }
    return result;
}

void result_set_out_of_memory(spvl_result *result)
{
    pool_destroy(&result->pool);
    *result = (spvl_result){.pool = pool_make(0), .is_out_of_memory = true};
}

void spvl_result_destroy(spvl_result *result)
{
    if (result)
        pool_destroy(&result->pool);
    free(result);
}

const char *result_keep(spvl_result *result, const char *text)
{
    return text ? arena_copy_text(&result->arena, text) : NULL;
}

static void add_remark(spvl_result *result, spvl_severity severity, diag_remark remark)
{
    spvl_diagnostic diagnostic = {.severity = severity, .source_line = remark.line};
    diagnostic.message = result_keep(result, remark.text);
    diagnostic.instruction = result_keep(result, remark.instruction);
    diagnostic.function = result_keep(result, remark.function);
    diagnostic.source_file = result_keep(result, remark.file);
    VEC_PUSH(&result->arena, &result->diagnostics, diagnostic);
}

void result_add_diagnostics(spvl_result *result, const diag *d)
{
    add_remark(result, SPVL_SEVERITY_ERROR, d->error);
    VEC_EACH(i, &d->notes)
        add_remark(result, SPVL_SEVERITY_NOTE, d->notes.items[i]);
    if (d->hint)
        add_remark(result, SPVL_SEVERITY_HINT, (diag_remark){.text = d->hint});
}

void result_add_warning(spvl_result *result, const char *text)
{
    add_remark(result, SPVL_SEVERITY_WARNING, (diag_remark){.text = text});
}

static report_row *row_for(spvl_result *result, const pass *p)
{
    VEC_EACH(i, &result->passes)
        if (result->passes.items[i].total.name == p->info.name)
            return &result->passes.items[i];
    VEC_PUSH(&result->arena, &result->passes, (report_row){.total.name = p->info.name});
    return &VEC_LAST(&result->passes);
}

static void add_member(spvl_result *result, report_row *row, const pass_run *run)
{
    if (run->has_run)
        VEC_PUSH(&result->arena, &row->members,
                 (spvl_pass_report){run->pass->info.name, run->changed, run->rewrites, run->seconds});
}

void result_set_passes(spvl_result *result, const pass_run *runs, uint32_t count)
{
    result->passes.count = 0;
    for (uint32_t number = 0; number < count; number++) {
        const pass_run *run = &runs[number];
        if (!run->changed && (!run->was_reached || !run->row || run->pass->occasion == PASS_IF_MALFORMED))
            continue;
        report_row *row = row_for(result, run->row ? run->row : run->pass);
        row->total.changed |= run->changed;
        row->total.rewrites += run->rewrites;
        row->total.seconds += run->seconds;
        if (run->row && run->row != run->pass)
            add_member(result, row, run);
        VEC_EACH(i, &run->steps)
            add_member(result, row, &run->steps.items[i]);
    }
}

const uint32_t *spvl_result_words(const spvl_result *result)
{
    return result ? result->module.words : NULL;
}

size_t spvl_result_word_count(const spvl_result *result)
{
    return result ? result->module.count : 0;
}

const char *spvl_result_assembly(const spvl_result *result)
{
    return result ? result->assembly : NULL;
}

bool spvl_result_changed(const spvl_result *result)
{
    return result && result->changed;
}

#define ITEM(result, list, index)                                                                            \
    ((result) && (index) < (result)->list.count ? &(result)->list.items[index] : NULL)

const spvl_diagnostic *spvl_result_diagnostic(const spvl_result *result, size_t index)
{
    static const spvl_diagnostic out_of_memory = {.severity = SPVL_SEVERITY_ERROR,
                                                  .message = "out of memory"};
    if (!result || result->is_out_of_memory)
        return index == 0 ? &out_of_memory : NULL;
    return ITEM(result, diagnostics, index);
}

const spvl_pass_report *spvl_result_pass(const spvl_result *result, size_t index)
{
    const report_row *row = ITEM(result, passes, index);
    return row ? &row->total : NULL;
}

const spvl_pass_report *spvl_result_pass_member(const spvl_result *result, size_t pass_index, size_t index)
{
    const report_row *row = ITEM(result, passes, pass_index);
    return ITEM(row, members, index);
}

const spvl_feature_change *spvl_result_feature_change(const spvl_result *result, size_t index)
{
    return ITEM(result, feature_changes, index);
}

const spvl_snapshot *spvl_result_snapshot(const spvl_result *result, size_t index)
{
    return ITEM(result, snapshots, index);
}

/* These three describe the output, so they are empty after a failure. */
#define OUTPUT_ITEM(result, list, index) (spvl_result_words(result) ? ITEM(result, list, index) : NULL)

const spvl_binding *spvl_result_binding(const spvl_result *result, size_t index)
{
    return OUTPUT_ITEM(result, bindings, index);
}

const spvl_host_value *spvl_result_host_value(const spvl_result *result, size_t index)
{
    return OUTPUT_ITEM(result, host_values, index);
}

const spvl_frozen_constant *spvl_result_frozen_constant(const spvl_result *result, size_t index)
{
    return OUTPUT_ITEM(result, frozen_constants, index);
}

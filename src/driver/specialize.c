/* spvl_module and spvl_specialize. A variant is cut from the module's IR as words, and those go through the
 * same stages as any input. */
#include "driver/job.h"
#include "driver/pipeline.h"
#include "specialize/variant.h"

#include <stdlib.h>
#include <string.h>

struct spvl_module {
    pool pool;
    variant_source source;
};

typedef struct {
    job *job;
    const void *bytes;
    size_t size;
    spvl_module *module;
} module_reading;

static void read_and_index(void *context)
{
    module_reading *r = context;
    ir_module *m = job_new_module(r->job, &r->module->pool);
    if (pipeline_read(r->job, m))
        r->module->source = variant_source_make(m);
    m->diag = NULL;
}

static bool create_module(job *j, void *context)
{
    module_reading *r = context;
    r->job = j;
    r->module = calloc(1, sizeof *r->module);
    if (!r->module)
        pool_unwind(&j->result->pool, POOL_OUT_OF_MEMORY);
    return job_take_input(j, r->bytes, r->size) && job_with_pool(j, &r->module->pool, read_and_index, r);
}

spvl_status spvl_module_create(const spvl_options *options, const void *input, size_t size,
                               spvl_module **module, spvl_result **result)
{
    module_reading r = {.bytes = input, .size = size};
    spvl_status status = job_run(options, result, create_module, &r);
    if (module)
        *module = status == SPVL_OK ? r.module : NULL;
    if (!module || status != SPVL_OK)
        spvl_module_destroy(r.module);
    return status;
}

void spvl_module_destroy(spvl_module *module)
{
    if (module)
        pool_destroy(&module->pool);
    free(module);
}

static bool take_values(job *j, const spvl_specialization *given)
{
    spec_value_vec *values = &j->options.passes.spec_values;
    if (given->entry_count && (!given->entries || !given->data))
        return diag_error(&j->diag, DIAG_ARGUMENT,
                          "the specialization has entries, but a null pointer to them or to their data");
    for (uint32_t i = 0; i < given->entry_count; i++) {
        const spvl_specialization_entry *entry = &given->entries[i];
        if (entry->offset > given->data_size || entry->size > given->data_size - entry->offset)
            return diag_error(
                &j->diag, DIAG_ARGUMENT,
                "the value of constant %u, %zu bytes at offset %u, is not within the %zu bytes of data",
                entry->constant_id, entry->size, entry->offset, given->data_size);
        spec_value value = {.id = entry->constant_id, .size = entry->size};
        memcpy(&value.bits, (const char *)given->data + entry->offset,
               entry->size < sizeof value.bits ? entry->size : sizeof value.bits);
        VEC_PUSH(&j->result->arena, values, value);
    }
    if (values->count)
        qsort(values->items, values->count, sizeof *values->items, compare_spec_values);
    for (uint32_t i = 1; i < values->count; i++)
        if (values->items[i].id == values->items[i - 1].id)
            return diag_error(&j->diag, DIAG_ARGUMENT, "the specialization has two entries for constant %u",
                              values->items[i].id);
    return true;
}

/* A Boolean is a VkBool32. */
static bool check_sizes(job *j, const variant_source *source)
{
    const spec_value_vec *values = &j->options.passes.spec_values;
    VEC_EACH(i, &source->roots) {
        const ir_inst *constant = source->roots.items[i];
        const spec_value *value = spec_value_for(source->m, values, constant);
        if (!value)
            continue;
        bool is_bool = constant->op != SpvOpSpecConstant;
        uint32_t size = is_bool ? sizeof(uint32_t) : ir_width(source->m, constant->type) / 8;
        if (value->size != size)
            return diag_error(&j->diag, DIAG_ARGUMENT,
                              "the value of constant %u has %zu bytes, but its type takes %u", value->id,
                              value->size, size);
    }
    return true;
}

/* These passes finish what cut_variant starts. The list is copied, since the caller's options share it. */
static void select_passes(job *j)
{
    static const char *const names[] = {"spec-const", "simplify", "dce", "merge-blocks"};
    pass_vec selected = {0};
    VEC_EACH(i, &j->options.selected)
        VEC_PUSH(&j->result->arena, &selected, j->options.selected.items[i]);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        VEC_PUSH(&j->result->arena, &selected, pass_named(names[i]));
    j->options.selected = selected;
}

typedef struct {
    const spvl_module *module;
    const spvl_specialization *values;
} variant_request;

static bool specialize(job *j, void *context)
{
    const variant_request *request = context;
    if (!request->module)
        return diag_error(&j->diag, DIAG_ARGUMENT, "the module is a null pointer");
    const variant_source *source = &request->module->source;
    if (request->values && (!take_values(j, request->values) || !check_sizes(j, source)))
        return false;
    select_passes(j);
    j->input = cut_variant(source, &j->result->arena, &j->options.passes.spec_values);
    j->result->changed = job_transform(j);
    return j->result->changed;
}

spvl_status spvl_specialize(const spvl_options *options, const spvl_module *module,
                            const spvl_specialization *values, spvl_result **result)
{
    return job_run(options, result, specialize, &(variant_request){module, values});
}

/* Lowers a shader with its specialization values. */
#include "lowering.h"

#include "platform/files.h"
#include "platform/output.h"

#include <inttypes.h>

#include <string.h>

static shader_key key_of(shader_code code, const spvl_specialization *values, const bool *has_subgroups)
{
    shader_key key = {.parts = {{code.words, code.size},
                                {values->entries, values->entry_count * sizeof *values->entries},
                                {values->data, values->data_size},
                                {has_subgroups, sizeof *has_subgroups}}};
    for (size_t i = 0; i < KEY_PARTS; i++) {
        key.size += key.parts[i].size;
        key.hash = hash_bytes(key.hash, key.parts[i].bytes, key.parts[i].size);
    }
    return key;
}

static void dump(const layer_settings *settings, uint64_t hash, const char *kind, shader_code code)
{
    if (!*settings->dump_folder)
        return;
    char path[4096];
    snprintf(path, sizeof path, "%s/%016" PRIx64 ".%s.spv", settings->dump_folder, hash, kind);
    int error = write_file(path, code.words, code.size);
    if (error)
        log_error(settings, "cannot write %s: %s", path, error_text(error));
}

static void report(const layer_settings *settings, uint64_t hash, spvl_status status,
                   const spvl_result *result)
{
    log_error(settings, "shader %016" PRIx64 " cannot be lowered", hash);
    const spvl_diagnostic *d;
    for (size_t i = 0; (d = spvl_result_diagnostic(result, i)); i++) {
        /* Other hints are about the tool's flags, which an application does not have. */
        if (d->severity == SPVL_SEVERITY_HINT && status != SPVL_ERROR_INTERNAL)
            continue;
        if (d->source_file)
            log_error(settings, "%s:%" PRIu32 ": %s", d->source_file, d->source_line, d->message);
        else
            log_error(settings, "%s", d->message);
        if (d->instruction)
            log_error(settings, "    %s", d->instruction);
    }
}

static spvl_status specialize(const spvl_options *options, const shader_request *request,
                              const spvl_specialization *values, spvl_result **result)
{
    if (request->module)
        return spvl_specialize(options, request->module, values, result);
    if (!has_spec_constants(request->code))
        return spvl_legalize(options, request->code.words, request->code.size, result);
    spvl_module *module;
    spvl_status status =
        spvl_module_create(options, request->code.words, request->code.size, &module, result);
    if (status != SPVL_OK)
        return status;
    spvl_result_destroy(*result);
    status = spvl_specialize(options, module, values, result);
    spvl_module_destroy(module);
    return status;
}

shader_code lower_shader(layer_device *device, copies *c, const shader_request *request)
{
    const layer_settings *settings = &device->instance->settings;
    spvl_specialization values = all_values(c, request->code, request->values);
    if (c->is_out_of_memory)
        return (shader_code){0};
    bool has_subgroups = device->subgroup_stages & request->stage;
    shader_key key = key_of(request->code, &values, &has_subgroups);
    shader_code code = shader_cache_find(&device->lowered, c, &key);
    if (code.words) {
        log_note(settings, "shader %016" PRIx64 " was lowered before", key.hash);
        return code;
    }

    dump(settings, key.hash, "in", request->code);
    spvl_result *result;
    spvl_status status = specialize(device->options[has_subgroups], request, &values, &result);
    if (status == SPVL_OK) {
        shader_code made = {spvl_result_words(result), spvl_result_word_count(result) * sizeof(uint32_t)};
        log_note(settings, "shader %016" PRIx64 " is lowered, from %zu bytes to %zu", key.hash,
                 request->code.size, made.size);
        dump(settings, key.hash, "out", made);
        shader_cache_add(&device->lowered, &key, made);
        code = (shader_code){copy_of(c, made.words, made.size, 1), made.size};
    } else {
        report(settings, key.hash, status, result);
        c->is_out_of_memory |= status == SPVL_ERROR_OUT_OF_MEMORY;
    }
    spvl_result_destroy(result);
    return code;
}

void mix_in_lowering(const layer_settings *settings, uint8_t *key, size_t size)
{
    uint64_t choices = 8U * settings->is_format_version_2 + 2U * settings->sums + settings->force;
    uint64_t hash = hash_bytes(choices, spvl_version(), strlen(spvl_version()));
    for (size_t i = 0; i < size && i < sizeof hash; i++)
        key[i] ^= (uint8_t)(hash >> 8 * i);
}

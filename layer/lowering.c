/* Lowers a shader with its specialization values, and remembers the latest results. */
#include "lowering.h"

#include "platform/files.h"
#include "platform/output.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_REMEMBERED_BYTES = 64 << 20, KEY_PARTS = 4 };

/* All that the result depends on, within one device. */
typedef struct {
    struct {
        const void *bytes;
        size_t size;
    } parts[KEY_PARTS];
    size_t size;
    uint64_t hash;
} shader_key;

typedef struct lowered_shader {
    struct lowered_shader *older;
    uint64_t hash;
    size_t key_size, code_size;
    char bytes[]; /* The key, and then the code. */
} lowered_shader;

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

static bool has_key(const lowered_shader *shader, const shader_key *key)
{
    if (shader->hash != key->hash || shader->key_size != key->size)
        return false;
    const char *at = shader->bytes;
    for (size_t i = 0; i < KEY_PARTS; at += key->parts[i++].size)
        if (memcmp(at, key->parts[i].bytes, key->parts[i].size) != 0)
            return false;
    return true;
}

static shader_code recall(layer_device *device, copies *c, const shader_key *key)
{
    shader_code code = {0};
    mutex_lock(&device->lock);
    lowered_shader **link = &device->lowered;
    while (*link && !has_key(*link, key))
        link = &(*link)->older;
    lowered_shader *found = *link;
    if (found) {
        *link = found->older;
        found->older = device->lowered;
        device->lowered = found;
        code =
            (shader_code){copy_of(c, found->bytes + found->key_size, found->code_size, 1), found->code_size};
    }
    mutex_unlock(&device->lock);
    return code;
}

static void keep_latest(layer_device *device, size_t most_bytes)
{
    lowered_shader **link = &device->lowered;
    for (size_t kept = 0; *link && (kept += (*link)->key_size + (*link)->code_size) <= most_bytes;)
        link = &(*link)->older;
    while (*link) {
        lowered_shader *dropped = *link;
        *link = dropped->older;
        device->lowered_bytes -= dropped->key_size + dropped->code_size;
        free(dropped);
    }
}

static void remember(layer_device *device, const shader_key *key, shader_code code)
{
    lowered_shader *shader = malloc(sizeof *shader + key->size + code.size);
    if (!shader)
        return;
    *shader = (lowered_shader){NULL, key->hash, key->size, code.size};
    char *at = shader->bytes;
    for (size_t i = 0; i < KEY_PARTS; at += key->parts[i++].size)
        memcpy(at, key->parts[i].bytes, key->parts[i].size);
    memcpy(at, code.words, code.size);

    mutex_lock(&device->lock);
    shader->older = device->lowered;
    device->lowered = shader;
    device->lowered_bytes += key->size + code.size;
    if (device->lowered_bytes > MOST_REMEMBERED_BYTES)
        keep_latest(device, MOST_REMEMBERED_BYTES);
    mutex_unlock(&device->lock);
}

void forget_lowered_shaders(layer_device *device)
{
    keep_latest(device, 0);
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

static void report(const layer_settings *settings, uint64_t hash, const spvl_result *result)
{
    log_error(settings, "shader %016" PRIx64 " cannot be lowered", hash);
    const spvl_diagnostic *d;
    for (size_t i = 0; (d = spvl_result_diagnostic(result, i)) && d->severity != SPVL_SEVERITY_HINT; i++) {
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
    shader_code code = recall(device, c, &key);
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
        remember(device, &key, made);
        code = (shader_code){copy_of(c, made.words, made.size, 1), made.size};
    } else {
        report(settings, key.hash, result);
        c->is_out_of_memory |= status == SPVL_ERROR_OUT_OF_MEMORY;
    }
    spvl_result_destroy(result);
    return code;
}

void mix_in_lowering(const layer_settings *settings, uint8_t *key, size_t size)
{
    uint64_t hash = hash_bytes(2 * settings->sums + settings->force, spvl_version(), strlen(spvl_version()));
    for (size_t i = 0; i < size && i < sizeof hash; i++)
        key[i] ^= (uint8_t)(hash >> 8 * i);
}

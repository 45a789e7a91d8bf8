/* Specializes one module many times, for harness/specializer.py: specializer OPTION[=VALUE]...
 *
 * Standard input has the module, and then for each variant its entries and its data. Standard output has the
 * nanoseconds of reading, and then for each variant its nanoseconds and its words. Each blob follows its
 * size. */
#include <spv-legalize.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void *read_blob(size_t *size)
{
    if (fread(size, sizeof *size, 1, stdin) != 1)
        return NULL;
    void *bytes = malloc(*size + 1);
    if (!bytes || fread(bytes, 1, *size, stdin) != *size)
        abort();
    return bytes;
}

static uint64_t now_ns(void)
{
    struct timespec t;
    timespec_get(&t, TIME_UTC);
    return (uint64_t)t.tv_sec * 1000000000u + (uint64_t)t.tv_nsec;
}

static void reply(spvl_status status, spvl_result *result, uint64_t started)
{
    uint64_t header[] = {now_ns() - started, spvl_result_word_count(result) * sizeof(uint32_t)};
    if (status != SPVL_OK) {
        fprintf(stderr, "%s\n", spvl_result_diagnostic(result, 0)->message);
        _Exit(1);
    }
    fwrite(header, sizeof header, 1, stdout);
    if (header[1])
        fwrite(spvl_result_words(result), 1, header[1], stdout);
    spvl_result_destroy(result);
}

int main(int argc, char **argv)
{
    spvl_options *options = spvl_options_create();
    for (int i = 1; i < argc; i++) {
        char *value = strchr(argv[i], '=');
        if (value)
            *value++ = 0;
        if (spvl_options_set(options, argv[i], value) != SPVL_OK)
            abort();
    }
    size_t size = 0;
    void *input = read_blob(&size);
    spvl_module *module;
    spvl_result *result;
    uint64_t started = now_ns();
    spvl_status status = spvl_module_create(options, input, size, &module, &result);
    reply(status, result, started);
    free(input);

    for (void *entries; (entries = read_blob(&size));) {
        spvl_specialization values = {.entry_count = (uint32_t)(size / sizeof *values.entries),
                                      .entries = entries};
        void *data = read_blob(&values.data_size);
        values.data = data;
        started = now_ns();
        status = spvl_specialize(options, module, &values, &result);
        reply(status, result, started);
        free(entries);
        free(data);
    }
    spvl_module_destroy(module);
    spvl_options_destroy(options);
    return 0;
}

/* out-of-memory MODULE [OPTION[=VALUE]]...: fails each of the library's allocations in turn. Every run must
 * say that memory ran out, and free all that it took. The linker sends our allocations here, but not
 * SPIRV-Tools'. */
#include "common/files.h"

#include <spv-legalize.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static long allocations, failing = -1, live;

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's names. */
void *__real_malloc(size_t size), *__wrap_malloc(size_t size);
void *__real_calloc(size_t count, size_t size), *__wrap_calloc(size_t count, size_t size);
void *__real_realloc(void *memory, size_t size), *__wrap_realloc(void *memory, size_t size);
void __real_free(void *memory), __wrap_free(void *memory);

static bool grants(bool is_new)
{
    bool granted = allocations++ != failing;
    live += granted && is_new;
    return granted;
}

void *__wrap_malloc(size_t size)
{
    return grants(true) ? __real_malloc(size) : NULL;
}

void *__wrap_calloc(size_t count, size_t size)
{
    return grants(true) ? __real_calloc(count, size) : NULL;
}

void *__wrap_realloc(void *memory, size_t size)
{
    return grants(!memory) ? __real_realloc(memory, size) : NULL;
}

void __wrap_free(void *memory)
{
    live -= memory != NULL;
    __real_free(memory);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static spvl_status set_options(spvl_options *options, char **flags)
{
    spvl_status status = options ? SPVL_OK : SPVL_ERROR_OUT_OF_MEMORY;
    for (; *flags && status == SPVL_OK; flags++) {
        const char *equals = strchr(*flags, '=');
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)strcspn(*flags, "="), *flags);
        status = spvl_options_set(options, name, equals ? equals + 1 : NULL);
    }
    return status;
}

/* Whether the run behaved, given whether an allocation failed in it. */
static bool try_once(file_data module, char **flags)
{
    long live_before = live;
    allocations = 0;
    spvl_options *options = spvl_options_create();
    spvl_result *result = NULL;
    spvl_status status = set_options(options, flags);
    if (status == SPVL_OK)
        status = spvl_legalize(options, module.bytes, module.size, &result);
    bool ok =
        status != SPVL_ERROR_ARGUMENT && (status == SPVL_ERROR_OUT_OF_MEMORY) == (allocations > failing);
    if (status == SPVL_ERROR_OUT_OF_MEMORY)
        ok &= !spvl_result_words(result) &&
              strcmp(spvl_result_diagnostic(result, 0)->message, "out of memory") == 0;
    spvl_result_destroy(result);
    spvl_options_destroy(options);
    if (!ok || live != live_before)
        fprintf(stderr, "allocation %ld: status %d, %ld blocks leaked\n", failing, status,
                live - live_before);
    return ok && live == live_before;
}

int main(int argc, char **argv)
{
    file_data module;
    if (argc < 2 || read_file(argv[1], SIZE_MAX, &module) != 0)
        return 2;
    bool ok;
    do {
        failing++;
        ok = try_once(module, argv + 2);
    } while (ok && allocations > failing);
    printf("%ld\n", failing);
    free(module.bytes);
    return !ok;
}

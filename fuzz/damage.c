/* damage COUNT FOLDER MODULE...: writes COUNT mutants of each module, the same ones on every run. The tests
 * use this where libFuzzer is not at hand. */
#include "common/files.h"
#include "mutate.h"
#include "platform/output.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int write_mutants(const char *path, long count, const char *folder)
{
    enum { CAPACITY = 1 << 20 };
    static uint8_t mutant[CAPACITY];
    file_data module;
    int error = read_file(path, CAPACITY, &module);
    const char *slash = strrchr(path, '/');
    for (long i = 0; !error && i < count; i++) {
        size_t size = module.size;
        memcpy(mutant, module.bytes, size);
        for (long round = 0; size && round <= i % 4; round++)
            size = mutate_module(mutant, size, CAPACITY, module.size << 32 | (uint64_t)(4 * i + round));
        char name[PATH_MAX];
        snprintf(name, sizeof name, "%s/%ld-%s", folder, i, slash ? slash + 1 : path);
        error = size ? write_file(name, mutant, size) : 0;
    }
    free(module.bytes);
    return error;
}

int main(int argc, char **argv)
{
    if (argc < 4) {
        fputs("Usage: damage COUNT FOLDER MODULE...\n", stderr);
        return 2;
    }
    for (int i = 3; i < argc; i++) {
        int error = write_mutants(argv[i], strtol(argv[1], NULL, 10), argv[2]);
        if (error) {
            fprintf(stderr, "damage: %s: %s\n", argv[i], strerror(error));
            return 1;
        }
    }
    return 0;
}

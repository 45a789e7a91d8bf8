#include "legalize/paths.h"

#include "common/escape.h"
#include "legalize/command.h"

#include <stdlib.h>
#include <string.h>

void *checked(void *memory)
{
    if (!memory) {
        print_error(stderr, PROGRAM, "out of memory");
        exit(EXIT_FAILED);
    }
    return memory;
}

char *concat(const char *a, const char *b, const char *c)
{
    char *text = checked(malloc(strlen(a) + strlen(b) + strlen(c) + 1));
    stpcpy(stpcpy(stpcpy(text, a), b), c);
    return text;
}

bool ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text), suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}

char *join(const char *folder, const char *name)
{
    return concat(folder, !*folder || ends_with(folder, "/") ? "" : "/", name);
}

#include "legalize/paths.h"

#include "common/escape.h"
#include "legalize/command.h"
#include "platform/files.h"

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
    size_t size = strlen(a) + strlen(b) + strlen(c) + 1;
    char *text = checked(malloc(size));
    snprintf(text, size, "%s%s%s", a, b, c);
    return text;
}

char *duplicate(const char *text)
{
    return concat(text, "", "");
}

bool has_extension(const char *name, const char *extension)
{
    const char *dot = strrchr(name, '.');
    return dot && compare_paths(dot, extension) == 0;
}

char *join(const char *folder, const char *name)
{
    return concat(folder, *last_name(folder) ? "/" : "", name);
}

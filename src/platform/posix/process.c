#include "platform/process.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *environment_value(const char *name)
{
    const char *value = getenv(name);
    return value ? strdup(value) : NULL;
}

bool is_terminal(FILE *stream)
{
    return isatty(fileno(stream));
}

bool is_terminal_output(const char *path)
{
    if (strcmp(path, "/dev/tty") == 0)
        return true;
    return (strcmp(path, "-") == 0 || strcmp(path, "/dev/stdout") == 0) && is_terminal(stdout);
}

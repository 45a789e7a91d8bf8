#include "platform/process.h"

#include "platform/windows/win32.h"

#include <stdlib.h>
#include <string.h>

/* Not getenv, which reads a copy that may be out of date, and is in the ANSI code page. */
char *environment_value(const char *name)
{
    wchar_t *wide_name = to_utf16(name);
    DWORD size = wide_name ? GetEnvironmentVariableW(wide_name, NULL, 0) : 0;
    wchar_t *wide = size ? calloc(size, sizeof *wide) : NULL;
    char *value = wide && GetEnvironmentVariableW(wide_name, wide, size) < size ? to_utf8(wide) : NULL;
    free(wide);
    free(wide_name);
    return value;
}

/* Not _isatty, which takes NUL for a terminal too. */
bool is_terminal(FILE *stream)
{
    DWORD mode;
    return GetConsoleMode(handle_of_stream(stream), &mode);
}

bool is_terminal_output(const char *path)
{
    if (_stricmp(path, "CON") == 0 || _stricmp(path, "CONOUT$") == 0)
        return true;
    return strcmp(path, "-") == 0 && is_terminal(stdout);
}

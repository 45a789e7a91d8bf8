#include "support/text.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>

bool parse_u32(const char *text, char last, uint32_t *number)
{
    char *end;
    errno = 0;
    unsigned long long value = strtoull(text, &end, 10);
    *number = (uint32_t)value;
    return isdigit((unsigned char)*text) && *end == last && errno == 0 && value <= UINT32_MAX;
}

const char *with_local_decimal_point(arena *a, const char *number)
{
    /* Not localeconv, which is not safe among threads. */
    char *mark = arena_printf(a, "%.1f", 0.5) + 1;
    mark[strlen(mark) - 1] = 0;
    if (strcmp(mark, ".") != 0 && strstr(number, mark))
        return "";
    const char *point = strchr(number, '.');
    return point ? arena_printf(a, "%.*s%s%s", (int)(point - number), number, mark, point + 1) : number;
}

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

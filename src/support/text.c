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

bool starts_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

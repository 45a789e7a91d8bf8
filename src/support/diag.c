#include "support/diag.h"

bool diag_error(diag *d, diag_kind kind, const char *format, ...)
{
    if (d->failed)
        return false;
    va_list args;
    va_start(args, format);
    d->error.text = arena_vprintf(d->arena, format, args);
    va_end(args);
    d->failed = true;
    d->kind = kind;
    return false;
}

bool diag_hint(diag *d, const char *format, ...)
{
    if (d->hint)
        return false;
    va_list args;
    va_start(args, format);
    d->hint = arena_vprintf(d->arena, format, args);
    va_end(args);
    return false;
}

void diag_clear(diag *d)
{
    *d = (diag){.arena = d->arena};
}

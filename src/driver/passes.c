#include "driver/passes.h"

#define GROUP(symbol, name, summary, ...) PROFILE(symbol, name, NULL, summary, __VA_ARGS__)

#define PASS(symbol) extern const pass pass_##symbol;
#define PROFILE(symbol, name, target, summary, ...)                                                          \
    static const pass group_##symbol = {{name, NULL, summary},                                               \
                                        .validated_as = (target),                                            \
                                        .members = (const pass *const[]){__VA_ARGS__, NULL}};
#include "driver/passes.def"
#undef PASS
#undef PROFILE

const pass *const all_passes[] = {
#define PASS(symbol)
#define PROFILE(symbol, ...) &group_##symbol,
#include "driver/passes.def"
#undef PASS
#undef PROFILE
#define PASS(symbol) &pass_##symbol,
#define PROFILE(...)
#include "driver/passes.def"
    NULL};

const pass *pass_named(const char *name)
{
    EACH_PASS(p)
        if (strcmp(name, p->info.name) == 0)
            return p;
    return NULL;
}

bool pass_is_in(const pass *p, const pass *whole)
{
    for (size_t i = 0; whole->members && whole->members[i]; i++)
        if (p == whole->members[i])
            return true;
    return p == whole || (p->phases && whole->has_steps);
}

const pass *pass_home(const pass *p)
{
    /* Groups come first in the table, so only a step needs to look past them. */
    for (const pass *const *whole = all_passes; *whole && (p->phases || (*whole)->members); whole++)
        if (*whole != p && pass_is_in(p, *whole))
            return *whole;
    return NULL;
}

const spvl_info *spvl_pass_info(size_t index)
{
    return index + 1 < COUNT_OF(all_passes) ? &all_passes[index]->info : NULL;
}

const char *spvl_pass_group(size_t index)
{
    const pass *home = spvl_pass_info(index) ? pass_home(all_passes[index]) : NULL;
    return home ? home->info.name : NULL;
}

static bool is_default(const pass *p)
{
    for (size_t i = 0; p->members && p->members[i]; i++)
        if (!is_default(p->members[i]))
            return false;
    return p->members || p->selection != PASS_ON_REQUEST;
}

bool spvl_pass_is_default(size_t index)
{
    return spvl_pass_info(index) && is_default(all_passes[index]);
}

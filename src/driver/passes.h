/* The table of passes, steps and groups that passes.def lists. */
#pragma once

#include "transform/pass.h"

typedef VEC(const pass *) pass_vec;

/* The groups, and then the passes and steps in their order. Ends in NULL. */
extern const pass *const all_passes[];

#define EACH_PASS(p) for (const pass *const *p##_at = all_passes, *p; (p = *p##_at); p##_at++)

/* NULL if there is none. */
const pass *pass_named(const char *name);
/* Whether `p` is `whole`, one of its members, or one of its steps. */
bool pass_is_in(const pass *p, const pass *whole);
/* The first group that has it, or for a step the pass that runs it; or NULL. */
const pass *pass_home(const pass *p);

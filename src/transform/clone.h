/* Function cloning, under one budget for all passes: --max-clones. */
#pragma once

#include "transform/pass.h"

typedef struct {
    pass_context *c;
    arena *arena;
    map latest; /* From a function to its last variant. */
} cloner;

/* The function for one more variant of `original`: itself the first time, and then a clone that follows the
 * last. `ids` receives a clone's id for each of the original's. */
ir_function *next_variant(cloner *k, ir_function *original, map *ids);

/* Whether the budget has room for `count` more clones. If not, it reports an error at `where`. */
bool check_clone_budget(pass_context *c, uint64_t count, const ir_inst *where, const char *remedy);

/* The pipeline flattens decoration groups before any pass, but returns the input if no pass changes anything.
 * So this pass only has to count as a change. */
#include "transform/pass.h"

static void keep_flattened(pass_context *c)
{
    c->m->edits += ir_may_hold(c->m, SpvOpDecorationGroup);
}

static const pass_option flag = {
    {"flatten-decorations", NULL, "replace decoration groups, even if nothing else changes"},
    .role = OPTION_RUNS_IN_ORDER};

const pass pass_flatten_decorations = {
    {"flatten-decorations", NULL, "replaces decoration groups with plain decorations"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&flag),
    .run = keep_flattened,
};

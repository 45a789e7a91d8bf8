/* Decides which calls to inline, for one walk over the call graph with callees first.
 *
 * A function with one caller is not optimized by itself: the caller takes its body, then that of its callees,
 * and so on down. So in a chain of calls each body is copied once, and not once for each level above it. */
#pragma once

#include "analysis/calls.h"
#include "opt/context.h"

extern const pass pass_inline, pass_inline_all;

typedef struct inliner {
    pass_context *c;
    arena arena;
    bool inlines_by_gain, inlines_all; /* Which of the two steps run. */
    bool awaits_constants; /* A call was left that constant arguments would make worth inlining. */
    call_graph graph;
    struct inline_plan *plans; /* By node. */
} inliner;

inliner inliner_make(pass_context *c);

/* Whether the function should be left for its one caller to take. */
bool inliner_defers(const inliner *in, const call_node *node);

/* Once the function is optimized: decides whether its callers take it. */
void inliner_judge(inliner *in, const call_node *node);

/* What inlining needs done to a callee first.
 *
 * Leaves the function with at most one return, which is outside every construct. With `unreachable_too`, each
 * OpUnreachable counts as a return. The function must be pruned. */
void opt_unify_returns(pass_context *c, ir_function *function, bool unreachable_too);

/* Replaces a call with a copy of its callee's body.
 *
 * The callee must have been through opt_unify_returns. `ids` receives the new id of each of the callee's, and
 * lives in `scratch`. An image that is passed is left in the caller's block, for rematerialize_uses. */
void opt_inline_call(pass_context *c, ir_inst *call, map *ids);

/* Decides which calls to inline, for one walk over the call graph with callees first.
 *
 * A function with one caller is not optimized by itself: the caller takes its body, then that of its callees,
 * and so on down. So in a chain of calls each body is copied once, and not once for each level above it. */
#ifndef SPVL_OPT_INLINE_H
#define SPVL_OPT_INLINE_H

#include "analysis/calls.h"
#include "opt/context.h"

extern const pass pass_inline, pass_inline_all;

typedef struct inliner {
    pass_context *c;
    arena arena;
    bool inlines_by_gain, inlines_all; /* Which of the two steps run. */
    call_graph graph;
    struct inline_plan *plans; /* By node. */
} inliner;

inliner inliner_make(pass_context *c);

/* Whether the function should be left for its one caller to take. */
bool inliner_defers(const inliner *in, const call_node *node);

/* Once the function is optimized: decides whether its callers take it. */
void inliner_judge(inliner *in, const call_node *node);

#endif

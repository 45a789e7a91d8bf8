/* What the steps of -O share. A step that runs on a function finds it pruned: see transform/prune.h. */
#pragma once

#include "analysis/cfg.h"
#include "analysis/decorations.h"
#include "analysis/type_facts.h"
#include "transform/edits.h"
#include "transform/prune.h"

typedef struct optimizer {
    id_table facts; /* Sets of opt_fact. */
    /* Float controls, or an Invariant output, leave these to the device: x * 1 and its kind, and all that
     * rounds. */
    bool keeps_identities, keeps_rounding;
    bool promotes; /* mem2reg is among the steps. */
    /* The words that inlining for a gain, unrolling and wide phis may still add. They keep the output linear
     * in the input. */
    uint64_t inline_budget, unroll_budget, phi_budget;
    struct inliner *inliner; /* During a walk over the call graph. */
} optimizer;

enum { MOST_CALL_DEPTH = 16 }; /* A search through callees assumes the worst of those past this. */

typedef enum {
    FUNCTION_IS_SETTLED = 1 << 0, /* Nothing has changed in it since it was optimized. */
    FUNCTION_IS_RECURSIVE = 1 << 1,
    FUNCTION_RUNS_ONCE = 1 << 2,        /* An entry point that nothing calls. */
    FUNCTION_HAD_CALLERS = 1 << 3,      /* More than one, when it was last considered for inlining. */
    VARIABLE_IS_CONSTANT = 1 << 4,      /* A Private variable that only ever holds its initializer. */
    FUNCTION_PICKS_DESCRIPTOR = 1 << 5, /* By an index that follows from its parameters. */
    FUNCTION_HAS_NEW_CALLS = 1 << 6,    /* A caller has changed since its signature was last looked at. */
    FUNCTION_WAS_SEARCHED = 1 << 7,     /* These two are for opt/buffer_writes.c. */
    FUNCTION_SPARES_BUFFERS = 1 << 8,
    FUNCTION_WAS_SCREENED = 1 << 9, /* These two are for opt/forwarded_values.c. */
    FUNCTION_IS_SAFE_TO_FORWARD = 1 << 10,
} opt_fact;

optimizer optimizer_make(const pass_context *c);

static inline bool opt_knows(const pass_context *c, ir_id id, opt_fact fact)
{
    return id_table_get(&c->optimizer->facts, id) & fact;
}

void opt_set_fact(pass_context *c, ir_id id, opt_fact fact, bool holds);
/* Has the function that holds the instruction optimized again. */
void opt_unsettle(pass_context *c, const ir_inst *inst);

/* The definition, for a rule to look into; or an OpNop where a decoration must not be looked past. */
const ir_inst *opt_peek(const pass_context *c, ir_id id);
/* Whether one instruction alone uses the id, debug information aside. */
bool opt_has_one_user(const pass_context *c, ir_id id);
/* Whether the call's types are exactly its callee's, which they need not be where lowering was skipped. */
bool opt_call_fits(const ir_module *m, const ir_inst *call);
/* In `scratch`. None, unless all of them fit. */
ir_inst_vec opt_calls_to(pass_context *c, const ir_function *function);

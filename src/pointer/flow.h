/* Points-to analysis: finds the access paths that each pointer and handle can have.
 *
 * It is a forward data-flow analysis whose lattice is sets of access paths, ordered by inclusion. It is
 * context-sensitive, by memoizing each function on its arguments' sets, because each context becomes a clone
 * that names its resources directly. It is flow-sensitive for locals, with strong updates. For Private
 * holders it is flow-insensitive: they hold whatever their entry point ever stores. See docs/architecture.md.
 */
#pragma once

#include "pointer/access_path.h"
#include "pointer/survey.h"
#include "transform/pass.h"

typedef struct context context;

/* What a call does with its arguments. */
typedef struct {
    context *callee;
    u32_vec roots; /* The caller's access paths for the callee's PATH_PASSED. */
} binding;

/* What is known of one id in one context. */
typedef struct {
    ir_id id;
    path_set *sets; /* One for each leaf. */
    uint32_t count;
    /* It is made from its root by instructions of this function, which can stay. */
    bool is_direct;
    bool has_recipe;
    binding *call;
} fact;

/* A function, with the access paths of its arguments and of what they hold. Each live context becomes a
 * function. */
struct context {
    ir_function *function;
    const ir_inst *signature; /* Its type as the input has it. */
    uint32_t entry_context;   /* Whose Private holders it sees; 0 where it sees none. */
    path_set **arguments;     /* By parameter; NULL for one that is passed as it is. */
    u32_vec roots;            /* Its PATH_PASSED. */
    /* A *cell* is one leaf of a holder. Those of the roots come first, then those of the function's
     * variables. */
    map first_cell; /* From a root's access path to the index + 1 of its first. */
    uint32_t root_cells, cells;
    path_set *on_entry, *on_return; /* The roots' cells. */
    path_set *result;
    bool *root_escapes;
    bool can_return;
    /* Its stores to Private holders, as numbers in the flow's `stores`; and the callees that lead to more. */
    u32_vec private_stores;
    VEC(context *) storing_callees;
    uint32_t visit;

    map fact_index;
    VEC(fact *) facts;

    /* How far the analysis has come: it pauses at a call until the callee is done. */
    enum { CONTEXT_NEW, CONTEXT_OPEN, CONTEXT_DONE } status;
    uint32_t block;
    ir_inst *next;
    path_set *states, *state; /* The cells at the start of each block, and now. */
    bool ignores_order, has_loop, has_grown;

    bool is_root, is_live, is_called_by_live_code;
    /* For the rewriter. The maps are empty where the function itself is the output. */
    ir_function *output;
    map output_ids, input_ids;
};

typedef VEC(context *) context_vec;

/* In a key: the argument is legal, and is passed unchanged. */
#define AS_IT_IS UINT32_MAX

/* What tells one context from another. */
typedef struct {
    ir_id function;
    uint32_t entry_context;
    u32_vec sets; /* Each carrier parameter's sets or AS_IT_IS, then the cells of the roots. */
} context_key;

typedef struct {
    ir_module *m;
    pass_context *pass;
    const policy *policy;
    const survey *survey;
    path_table paths;
    arena *arena; /* For what outlives a round. */
    arena round;

    interner context_keys, key_sets;
    context_vec contexts, stack, live;
    map private_index; /* From an entry-point context and a root to an index + 1. */
    VEC(struct private_holder *) privates;
    interner stores;
    map entry_contexts; /* From an entry point to its context, once they have been told apart. */
    uint32_t round_number;
    bool needs_another_round;

    u32_vec escaping;      /* Variables that must become Private before the analysis can finish. */
    uint32_t most_indices; /* Of any access path in a holder or an aggregate. */
    map derived; /* From an instruction and its operand's access path to the result's access path. */
    uint64_t work;
    bool is_in_dead_code;

    /* Scratch. */
    context_key key;
    u32_vec found, offsets;
    VEC(struct argument) arguments; /* Of the call in hand. */
    u32_vec path_roots;             /* The roots of its arguments that are passed by access path. */
} flow;

/* Runs rounds until Private holders stop growing or a variable must escape. False after a diagnostic. */
bool flow_analyze(flow *f);

fact *flow_find(const context *c, ir_id id);
/* Also for a global, and for a value that has no fact because it is not followed or not reached yet. */
fact flow_value(flow *f, const context *c, ir_id id);

/* ---- Between the files of the analysis. */

fact *flow_define(flow *f, context *c, const ir_inst *inst);
/* Adds the access paths of `from` to `count` sets. */
void flow_add(flow *f, context *c, const ir_inst *inst, path_set *sets, uint32_t count, fact from);
void flow_grow(flow *f, context *c, path_set *set, path_set more);
/* Records that the value is stored in a holder or an aggregate, or merged by a phi. */
void flow_keep(flow *f, const ir_inst *inst, fact value, bool is_in_memory);
void flow_instruction(flow *f, context *c, ir_inst *inst);

void flow_add_holder(flow *f, context *c, path_id root);
void flow_load(flow *f, context *c, const ir_inst *load);
bool flow_stores_carrier(const flow *f, const ir_inst *inst);
void flow_store(flow *f, context *c, const ir_inst *inst, fact pointer, fact value);

/* Start a key in `f->key`, add its sets, and then find its context, which is made if it is new. */
void flow_start_key(flow *f, ir_id function, uint32_t entry_context);
context *flow_find_context(flow *f, ir_function *function, const u32_vec *roots);
/* Fills `entry_contexts`, so that entry points which store the same in Private holders share a context. If
 * the analysis has failed, each gets its own, since sharing may have caused the failure. Says whether there
 * is more than one. */
bool flow_group_entry_points(flow *f);
/* The context of a function that is passed nothing by access path. */
context *flow_root_context(flow *f, ir_function *function, uint32_t entry_context);
/* Returns the callee's context if that must be analysed first, or NULL once the call is done. */
context *flow_call(flow *f, context *c, const ir_inst *inst);
void flow_return(flow *f, context *c, const ir_inst *inst);
/* Returns the access paths with global roots, and queues each local root for promotion to Private. */
path_set flow_escape(flow *f, context *c, const ir_inst *inst, path_set set);
void flow_escape_root(flow *f, context *c, const ir_inst *inst, path_id id);
/* The callee's name for an access path of argument `i`, which has the access paths `set`; and the caller's
 * for a result. */
path_id flow_path_in_callee(flow *f, const binding *call, uint32_t i, path_set set, path_id id);
path_id flow_path_in_caller(flow *f, const binding *call, ir_id call_id, path_id id);

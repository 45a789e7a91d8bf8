/* Value-set analysis: finds the constants and inputs that a value can be.
 *
 * It is demand-driven, because few values are asked about. It follows each backward through composites, phis,
 * Function and Private memory, parameters, results and arithmetic. That gives a graph with a node for each
 * member of a value, and for each member of a variable at a point in the code. A worklist then propagates
 * sets forward, in a lattice of at most TRACE_MAX_VALUES values below "unknown".
 *
 * Ask for any number of values, call trace_solve, and then read their nodes. It does not change the module,
 * and must not be extended after an edit. */
#pragma once

#include "ir/ir.h"

enum { TRACE_MAX_VALUES = 256 };

typedef enum {
    TRACE_ANY,     /* Any one of its children. */
    TRACE_CALLERS, /* The same, with a child for each call of the function that `inst` defines. */
    TRACE_PICK,    /* Child 0 is an index or a condition, and child 1 + i is what the index i picks. */
    TRACE_COMPOSE, /* A child for each member. */
    TRACE_COMPUTE, /* `inst` applied to its children. */
    TRACE_GUARD,   /* Child 0, where the comparison `inst` with child 1 has come out as `outcome`. */
    TRACE_LEAF,
} trace_kind;

typedef struct trace_node trace_node;
typedef VEC(trace_node *) trace_nodes;

struct trace_node {
    trace_kind kind;
    ir_id type;
    const ir_inst *inst;
    trace_nodes children;
    ir_inst_vec calls; /* CALLERS: the call of each child. */
    ir_id selector;    /* PICK: child 0 as an id, or 0 in a function that the trace entered from its end. */
    bool is_swapped;   /* GUARD: child 0 is the comparison's second operand. */
    bool outcome;

    /* The answer: every value that it can have, or else an instruction that hides them. A value is two words
     * for each scalar in it, which trace_scalar_of reads. */
    u32_vec values;
    const ir_inst *obstacle;

    /* Private. */
    uint32_t number;
    trace_nodes users;
    bool is_queued;
};

typedef struct {
    /* 0 for a plain constant, or else a specialization constant or an Input variable. */
    ir_id source;
    /* A plain constant's bits, or for an input the number of the path to the scalar in `paths`. */
    uint32_t bits;
} trace_scalar;

/* A part of a value or of a variable. */
typedef struct {
    ir_id id;
    uint32_t context; /* The calls that the trace is inside of: 0 for none, or an index + 1 in `frames`. */
    word_span path;
} trace_part;

typedef struct {
    trace_part part;
    ir_inst *before;  /* For a variable, the point; NULL for a value. */
    uint32_t context; /* That of the point. */
} trace_question;

typedef struct {
    ir_inst *call;
    uint32_t parent;
} trace_frame;

typedef struct {
    ir_module *m;
    arena *arena;
    /* If set, Input variables count as values, and what is undefined has no value. If not, inputs are
     * unknown, and what is undefined counts as zero. */
    bool seeks_inputs;
    interner values, paths;
    trace_nodes nodes;
    uint64_t steps; /* The work so far, which trace_solve limits. */

    /* Private. */
    interner keys;
    trace_nodes by_key;
    VEC(trace_question) questions;
    VEC(trace_frame) frames;
    map numbers, frame_numbers, surveyed, aliases, writers, members;
} tracer;

/* `path` is literal indices. trace_memory asks what the pointer points at just before `inst`. */
trace_node *trace_value(tracer *t, ir_id value, const uint32_t *path, uint32_t count);
trace_node *trace_memory(tracer *t, ir_inst *inst, ir_id pointer, const uint32_t *path, uint32_t count);

/* Returns false after a diagnostic about `subject`, if the trace is too long. */
bool trace_solve(tracer *t, const ir_inst *subject);

static inline trace_scalar trace_scalar_of(const tracer *t, uint32_t value, uint32_t i)
{
    const uint32_t *words = interner_get(&t->values, value).words + 2 * (size_t)i;
    return (trace_scalar){words[0], words[1]};
}

/* Unification-based points-to analysis within one function, after Steensgaard, with union-find. It is
 * field-sensitive, and nearly linear, which matters for libraries of thousands of functions.
 *
 * A node stands for every location that some pointer may address, and nodes that may alias are merged. A
 * struct's node has a child for each member's offset; a first member and an array's elements share the node
 * of the whole. That holds only while accesses respect one type's layout, so each node remembers the types
 * that it was accessed as. An object whose types disagree counts as escaped: the pointers in it then belong
 * to the pool. */
#pragma once

#include "lower/generic/analysis.h"

typedef struct memory_node memory_node;
typedef struct memory_link memory_link;

/* Nodes are numbered from 1. */
typedef struct {
    generic_state *g;
    arena *arena;
    VEC(memory_node) nodes;
    VEC(memory_link) links;
    map by_offset;
    u32_vec pending; /* Pairs that have yet to be merged. */
} memory_graph;

memory_graph memory_make(generic_state *g, arena *a);
uint32_t memory_new(memory_graph *graph);
void memory_merge(memory_graph *graph, uint32_t a, uint32_t b);
void memory_escape(memory_graph *graph, uint32_t node);

/* Notes that a value of the type starts here. */
void memory_view(memory_graph *graph, uint32_t node, ir_id type);
/* Notes pointer arithmetic in units of the type. */
void memory_stride(memory_graph *graph, uint32_t node, ir_id type);
/* Notes an index that may run past the array here. Where it is not certain to, that counts only at the start
 * of a struct, which is where LLVM puts an index into the struct as a flat array. */
void memory_overrun(memory_graph *graph, uint32_t node, bool is_certain);
/* The node of a member or element of a `type` that starts at `node`. */
uint32_t memory_member(memory_graph *graph, uint32_t node, ir_id type, uint32_t member);
/* The node that a pointer kept here points to. */
uint32_t memory_target(memory_graph *graph, uint32_t node);
/* Notes that a Generic pointer is kept here. */
void memory_mark_slot(memory_graph *graph, uint32_t node);

/* Ends the building, and describes what can be reached from `roots`, among which 0 is no node. `slots`
 * receives the nodes that hold a Generic pointer, and `shares_pool` whether an escaped one does. */
memory_summary *memory_finish(memory_graph *graph, const u32_vec *roots, u32_vec *slots, bool *shares_pool);
/* After that: the one node that stands for this one, or 0 if it has escaped. */
uint32_t memory_resolve(memory_graph *graph, uint32_t node);

/* Adds a callee's summary, merged with our `roots`, and appends our nodes for its slots to `slots`. */
void memory_import(memory_graph *graph, const memory_summary *summary, const u32_vec *roots, u32_vec *slots);

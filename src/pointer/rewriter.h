/* Turns each live context into a function in which every pointer that was followed is local. */
#pragma once

#include "pointer/flow.h"

void rewrite_contexts(flow *f);

/* ---- Between the files of the rewriter. */

/* One thing that a pointer or handle may be. */
typedef struct {
    path_id path;
    uint32_t tag;         /* The selector's value where it is this one. */
    const ir_id *indices; /* Indices may still be integers of any type. */
} candidate;

/* A pointer or handle as the output computes it: one of some candidates, picked by a selector. */
typedef struct {
    ir_id selector; /* Needed only among several candidates. */
    candidate *candidates;
    uint32_t count;
    ir_id direct;   /* The value itself, where its instruction stays. */
    bool has_moved; /* Its real type differs from the one in the input. */
    bool non_uniform;
} choice;

typedef struct {
    uint32_t index;
    const choice *choice;
} access_operand;

/* An instruction that uses what pointers point to. */
typedef struct {
    ir_inst *inst;
    VEC(access_operand) operands;
    ir_id loaded_carrier; /* The type that the input loads, where that is a carrier. */
    bool was_private;     /* The input may have taken the memory for the invocation's own. */
} access;

typedef struct {
    flow *f;
    ir_module *m;
    path_table *paths;
    /* In a holder or an aggregate, a leaf is stored as a selector and `most_indices` dynamic indices. */
    uint32_t stored_length;
    map lowered_types, lowered_constants;
    /* From a Private holder to its access path, which depends on the holder's type in the input. */
    map private_roots;
    u32_vec holders;

    /* For the context in hand. */
    context *c;
    arena arena;
    u32_vec roots; /* The parameters that are its PATH_PASSED. */
    map choice_index;
    VEC(choice *) choices;
    ir_inst_vec replaced, phis;
    VEC(access) accesses;
} rewriter;

static inline ir_id input_id(const rewriter *r, ir_id id)
{
    return ir_renamed(&r->c->input_ids, id);
}

static inline const fact *fact_of(const rewriter *r, const ir_inst *inst)
{
    return flow_find(r->c, input_id(r, inst->id));
}

/* encoding.c */
choice *choice_new(rewriter *r, uint32_t count);
void choice_set(rewriter *r, ir_id id, choice *p);
/* NULL where the value is not one that the points-to analysis follows. */
const choice *choice_find(rewriter *r, ir_id id);
/* Also for a plain pointer that is used where a followed one is expected. */
const choice *choice_of(rewriter *r, ir_id id);
/* The last index of the candidate, as a 32-bit integer; 0 if it ends in none. */
ir_id last_index(rewriter *r, ir_builder *b, candidate c);
/* Emits the test of whether candidate `i` is the chosen one. */
ir_id choice_test(ir_builder *b, const choice *p, uint32_t i);
/* Emits `values[i]` for the chosen candidate `i`. A value of 0 means that any will do. */
ir_id choice_select(ir_builder *b, const choice *p, const ir_id *values);
/* A pointer is encoded as a selector, if its set has several access paths, and then as many dynamic indices
 * as the longest of those has. */
uint32_t encoded_length(const rewriter *r, path_set set);
void encode_pointer(rewriter *r, ir_builder *b, const choice *p, path_set set, u32_vec *encoded);
choice *decode_pointer(rewriter *r, path_set set, const ir_id *encoded);
ir_id encode_for_memory(rewriter *r, ir_builder *b, const choice *p);
choice *decode_from_memory(rewriter *r, ir_builder *b, path_set set, ir_id stored);

/* materialize.c */
/* The type with an encoded pointer in place of each leaf, and a constant of such a type. */
ir_id lowered_type(rewriter *r, ir_id type);
ir_id lowered_constant(rewriter *r, ir_id id);
/* For a value or variable that now holds integers in place of leaves. RelaxedPrecision was about the texels
 * behind a handle, and would let a device cut a descriptor's index to 16 bits. */
void set_lowered_type(rewriter *r, ir_inst *inst, ir_id type);
/* The type that a value of the access path has in the output: `declared`, if that will do. */
ir_id type_of_path(rewriter *r, path_id id, ir_id declared);
/* Makes the pointer or handle from its root. */
ir_id materialize(rewriter *r, ir_builder *b, path_id id, const ir_id *indices, bool non_uniform);

/* rewrite_values.c, rewrite_calls.c, compare.c, rewrite_accesses.c */
void rewrite_values(rewriter *r);
/* A leaf becomes its encoding, and a constant aggregate with leaves is lowered. */
void lower_operand(rewriter *r, ir_inst *inst, uint32_t i, bool is_leaf);
void queue_access(rewriter *r, ir_inst *inst, ir_id loaded_carrier);
void rewrite_signature(rewriter *r);
void rewrite_call(rewriter *r, ir_inst *call);
void rewrite_return(rewriter *r, ir_inst *inst);
void rewrite_comparison(rewriter *r, ir_inst *inst);
void rewrite_access(rewriter *r, const access *a);

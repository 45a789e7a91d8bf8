/* Address-space inference: finds the storage classes that each Generic pointer may have.
 *
 * It is a context-sensitive, flow-insensitive data-flow analysis over the lattice of sets of classes, solved
 * with a worklist. Each function, callees first, becomes a `class_flow`: a constraint graph with cells for
 * its Generic values and for the memory that holds one, and steps along which classes flow. An `instance` is
 * that graph solved for one set of classes at its ports, and becomes one clone of the function. See
 * docs/architecture.md. */
#pragma once

#include "analysis/calls.h"
#include "analysis/sizes.h"
#include "transform/pass.h"

/* Empty for a pointer that can only be null or undefined. */
typedef uint8_t class_set;

enum {
    IN_FUNCTION = 1 << 0,
    IN_WORKGROUP = 1 << 1,
    IN_GLOBAL = 1 << 2,
    IN_CONSTANT = 1 << 3, /* This and the next arise only where a type names the wrong class. */
    IN_INPUT = 1 << 4,
    IN_UNKNOWN = 1 << 5, /* Nothing can tell which, not even at run time. */
};

static inline bool is_single_class(class_set set)
{
    return set && set < IN_UNKNOWN && !(set & (set - 1));
}

/* One of several, which a selector tells apart. */
static inline bool is_mixed_class(class_set set)
{
    return set && set < IN_UNKNOWN && !is_single_class(set);
}

class_set class_set_of(SpvStorageClass storage);
SpvStorageClass storage_of_class(class_set single);

enum {
    /* A cell below this is a constant: the set that its number spells. */
    CELL_POOL = 2 * IN_UNKNOWN, /* All escaped memory, throughout the module. */
    CELL_RETURN,
    CELL_FIRST,
};

typedef struct class_flow class_flow;

typedef struct {
    ir_inst *inst;
    uint32_t to, from;
    bool drops_selector;      /* The pointer comes from a place with no room for one. */
    const class_flow *callee; /* Of a call, whose result goes `to`. */
    uint32_t *ports;          /* Our cell for each of the callee's ports. */
} flow_step;

/* A pointer that is Generic, or that points to one. */
typedef struct {
    ir_id id;
    uint32_t cell, slot;
    bool is_generic, has_slot;
    bool is_shadowed; /* It leads into a local variable that does not escape. */
} flow_value;

/* What callers see of a function's memory: see memory.h. */
typedef struct memory_summary memory_summary;

struct class_flow {
    const call_node *node;
    uint32_t cell_count;
    VEC(flow_step) steps;
    u32_vec *readers; /* By cell: the steps that read it. */
    VEC(flow_value) values;
    /* The cells of its Generic parameters, then those of the memory that it shares with its callers. */
    u32_vec ports;
    uint32_t param_count;
    memory_summary *summary;
    bool shares_pool; /* Its callers can reach memory that is in the pool. */
};

typedef struct instance {
    const class_flow *flow;
    class_set *cells;
    struct instance **callees; /* By step. */
    /* The first that called it, and at which step; NULL for one that is called from outside, or never. */
    const struct instance *caller;
    uint32_t caller_step;
    ir_function *function; /* NULL until it is known to be reached. */
    /* Each step is run once in order, and again whenever a cell that it reads has grown since. */
    uint32_t next_step;
    u32_vec stale_steps;
} instance;

typedef struct {
    ir_module *m;
    pass_context *pass;
    arena arena;
    bool target_has_generic;
    call_graph calls;
    type_sizes sizes;
    map holding, reaching; /* Memos for generic_holds_pointer and generic_reaches. */
    map constants;         /* From a Generic constant to its set. */
    class_set stored_constants;
    class_flow *flows; /* In the order of `calls`. */
    class_set pool;
    VEC(instance *) instances; /* Those that are reached. */
    bool needs_generic;        /* Something must stay Generic. */
} generic_state;

bool generic_is_pointer(const ir_module *m, ir_id type);
/* The pointer type with the same pointee in that storage class. */
ir_id generic_in_class(ir_module *m, ir_id type, SpvStorageClass storage);
/* Debug information that describes a Generic pointer. */
bool generic_is_debug_pointer(const ir_module *m, const ir_inst *inst);
/* A character or void, as which C lets any object be accessed. */
bool generic_is_byte(const ir_module *m, ir_id type);
/* Whether a value of the type has a pointer of any class in it. */
bool generic_holds_pointer(generic_state *g, ir_id type);
/* Whether the type is made of, or leads to, a Generic pointer. Function types too. */
bool generic_reaches(const generic_state *g, ir_id type);
void generic_find_reaching_types(generic_state *g);
/* The instruction works on a pointer of any concrete class, as it does on a Generic one. */
bool generic_takes_any_class(const ir_module *m, const ir_inst *inst);
/* The result is in the same class as the pointer that is its first operand. */
bool generic_is_derivation(const ir_module *m, uint32_t op, ir_id first_operand);

/* Makes Generic each pointer whose type disagrees with where it comes from, so that inference repairs it. */
void generic_widen(ir_module *m);
/* Calls to it pass Generic pointers as they are: it has no body, or is recursive. */
bool generic_is_opaque(const call_node *node);
void generic_build_flow(generic_state *g, class_flow *flow);
bool generic_solve(generic_state *g);

static inline class_set generic_classes_in(const generic_state *g, const instance *in, uint32_t cell)
{
    return cell < CELL_POOL ? (class_set)cell : cell == CELL_POOL ? g->pool : in->cells[cell - CELL_RETURN];
}

/* Adds notes to the current error that show how the cell came by its classes. */
void generic_explain(generic_state *g, const instance *in, uint32_t cell);
void generic_hint(generic_state *g, const char *remedy);

bool generic_rewrite(generic_state *g);

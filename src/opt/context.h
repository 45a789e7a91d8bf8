/* What the optimizer's steps share. */
#ifndef SPVL_OPT_CONTEXT_H
#define SPVL_OPT_CONTEXT_H

#include "analysis/cfg.h"
#include "target/settings.h"

/* From an id to a number, 0 at first. Clearing takes constant time, so each function can start afresh. */
typedef struct {
    struct id_slot {
        uint32_t stamp, value;
    } * slots;
    uint32_t capacity, stamp;
} id_table;

typedef struct {
    ir_module *m;
    const pass_settings *settings;
    arena scratch; /* These two belong to the step that is running: see opt_begin_step. */
    id_table marks;
    id_table facts; /* Sets of opt_fact. */

    bool is_structured;
    bool has_debug_info;
    /* Float controls, or an Invariant output, leave these to the device: x * 1 and its kind, and all that
     * rounds. */
    bool keeps_identities, keeps_rounding;
    bool has_coherent; /* Something is decorated Coherent or Volatile. */
    bool workgroup_aliases;
} optimizer;

typedef enum {
    /* Of a type, with its members and elements. */
    TYPE_IS_KNOWN = 1 << 0,
    TYPE_IS_OPAQUE = 1 << 1, /* A handle, a logical pointer, or of an unknown kind: it may not be in a phi. */
    TYPE_IS_STORAGE = 1 << 2,  /* 8 or 16 bits without the capability to compute with them. */
    TYPE_IS_COHERENT = 1 << 3, /* A member is Coherent or Volatile. */
    TYPE_IS_BUFFER = 1 << 4,   /* A BufferBlock. */
    TYPE_IS_PACKED = 1 << 11,
    /* Of a function. */
    FUNCTION_IS_PURE = 1 << 5,    /* A call whose result is unused can go. */
    FUNCTION_IS_SETTLED = 1 << 6, /* Nothing has changed in it since it was optimized. */
    FUNCTION_IS_RECURSIVE = 1 << 7,
    FUNCTION_RUNS_ONCE = 1 << 8,   /* An entry point that nothing calls. */
    FUNCTION_HAD_CALLERS = 1 << 9, /* More than one, when it was last considered for inlining. */
    /* Of a Private variable. */
    VARIABLE_IS_CONSTANT = 1 << 10,
} opt_fact;

static inline uint32_t id_table_get(const id_table *t, ir_id id)
{
    return id < t->capacity && t->slots[id].stamp == t->stamp ? t->slots[id].value : 0;
}

void id_table_put(ir_module *m, id_table *t, ir_id id, uint32_t value);

optimizer optimizer_make(ir_module *m, const pass_settings *settings);
void optimizer_release(optimizer *o);

/* Empties `scratch` and `marks`. */
void opt_begin_step(optimizer *o);

static inline uint32_t opt_mark(const optimizer *o, ir_id id)
{
    return id_table_get(&o->marks, id);
}

static inline void opt_set_mark(optimizer *o, ir_id id, uint32_t value)
{
    id_table_put(o->m, &o->marks, id, value);
}

static inline bool opt_knows(const optimizer *o, ir_id id, opt_fact fact)
{
    return id_table_get(&o->facts, id) & fact;
}

void opt_set_fact(optimizer *o, ir_id id, opt_fact fact, bool holds);

/* Whether the type has any of the TYPE_ `facts`. */
bool opt_type_has(optimizer *o, ir_id type, unsigned facts);

/* Whether values of the type may be constant or undefined, be built from parts, and meet in a phi. */
static inline bool opt_is_plain_type(optimizer *o, ir_id type)
{
    return !opt_type_has(o, type, TYPE_IS_OPAQUE | TYPE_IS_STORAGE);
}

typedef enum {
    DECOR_RELAXED = 1 << 0,
    DECOR_NO_CONTRACTION = 1 << 1,
    DECOR_NON_UNIFORM = 1 << 2,
    DECOR_NO_WRAP = 1 << 3,
    DECOR_COHERENT = 1 << 4, /* Or Volatile. */
    DECOR_OTHER = 1 << 5,    /* It may change what the instruction computes. */
} opt_decor;

/* A set of opt_decor, for the id and its members. */
unsigned opt_decorations(const optimizer *o, ir_id id);

/* The definition, for a rule to look into; or an OpNop where a decoration must not be looked past. */
const ir_inst *opt_peek(const optimizer *o, ir_id id);

/* Whether one instruction alone uses the id, debug information aside. */
bool opt_has_one_user(const optimizer *o, ir_id id);

static inline bool opt_is_local_variable(const ir_inst *inst)
{
    return inst->op == SpvOpVariable && ir_function_of(inst);
}

#define OPT_EACH_LOCAL(variable, m, function)                                                                \
    for (ir_inst *variable = ir_next_in_run(m, (function)->first->insts.first, SpvOpVariable); variable;     \
         variable = ir_next_in_run(m, variable->next, SpvOpVariable))

/* An equal value that is decorated NonUniform. */
ir_id opt_as_non_uniform(optimizer *o, ir_builder *b, ir_id value);
/* Gives the users of `inst` the equal `value`, through a copy where NonUniform would be lost. */
void opt_replace(optimizer *o, ir_inst *inst, ir_id value);
/* Removes an instruction that only dead code and debug information use. */
void opt_remove(optimizer *o, ir_inst *inst);

/* Takes the variables with that mark out of every interface list: one by one would shift the lists each
 * time. */
void opt_trim_interfaces(optimizer *o, uint32_t mark);
ir_id opt_add_local(optimizer *o, ir_function *function, ir_id pointee);

#endif

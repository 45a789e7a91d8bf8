/* Access paths: all that is known of a pointer or handle at compile time. The rest of it is a few 32-bit
 * *dynamic indices*. */
#pragma once

#include "pointer/policy.h"

/* An access path's number is also the value of a selector that chooses it. */
typedef uint32_t path_id;
/* A set of access paths; 0 is the empty one, which is what a pointer has until it is set. */
typedef uint32_t path_set;

/* Null is tracked only in a module that compares pointers. Elsewhere it acts like an unset pointer. */
enum { PATH_NULL = 0 };

typedef enum {
    PATH_NONE,
    PATH_GLOBAL,  /* `word` is a global variable. */
    PATH_LOCAL,   /* `word` is a variable, a parameter that stays, or a value that we cannot see through. */
    PATH_PASSED,  /* `word` numbers a local of some caller among those that this function is passed whole. */
    PATH_MEMBER,  /* `word` is a struct member, or a constant index that belongs to the access path. */
    PATH_FIXED,   /* `word` is a specialization constant that indexes a descriptor array. */
    PATH_INDEX,   /* The next dynamic index. */
    PATH_LOAD,    /* The handle that the parent points to. */
    PATH_SAMPLED, /* OpSampledImage of the parent and `other`. */
    PATH_IMAGE,   /* OpImage of the parent. */
    PATH_RECIPE,  /* `word` numbers an instruction to repeat on the parent, if any, and on further dynamic
                     indices. */
} path_op;

typedef struct {
    /* What identifies it. */
    path_op op;
    path_id parent, other;
    uint32_t word;
    ir_id type; /* Of a root or a recipe, as declared. */
    /* Where a uniform index into a descriptor array was formed, and the call that last returned it. Two
     * uniform indices need not be uniform once merged, so they are two access paths. */
    uint32_t site, via;
    bool non_uniform, aliased;

    /* What follows from that. */
    bool is_handle;
    bool needs_uniform_index; /* An array of descriptors, or one in push constants. */
    bool is_local;            /* It means something only in one function. */
    bool is_fleeting;         /* Its root is a value that may not dominate, or may be computed again. */
    bool has_uniform_index;
    SpvStorageClass storage;
    ir_id target; /* The pointee, or the handle's type. */
    path_id root;
    uint32_t index_count, depth;
} access_path;

typedef struct {
    const policy *policy;
    arena *arena;
    interner path_keys, sets, recipes;
    VEC(access_path *) paths;
    map unions;
    map step_sizes; /* From an OpPtrAccessChain and its base's access path to the elements in one step. */
    u32_vec scratch;
} path_table;

path_table path_table_make(const policy *p, arena *a);

static inline const access_path *path_at(const path_table *t, path_id id)
{
    return t->paths.items[id];
}

/* Reads only what identifies `description`. */
path_id path_make(path_table *t, access_path description);
/* The root that a global or local value is. */
path_id path_of_root(path_table *t, const ir_inst *def);
path_id path_member(path_table *t, path_id base, uint32_t member);
/* The handle that `pointer` points to; `declared` counts only where the pointer is untyped. */
path_id path_load(path_table *t, path_id pointer, ir_id declared);
/* `declared` counts only where its image differs from the real one in Depth alone, as SPIR-V allows. */
path_id path_sampled(path_table *t, path_id image, path_id sampler, ir_id declared);
/* One step of `chain`, by the id `index`. */
path_id path_step(path_table *t, path_id base, const ir_inst *chain, ir_id index);
/* The access path that a copy, OpSampledImage, OpImage, a recipe or the first step of an OpPtrAccessChain
 * makes of its operands' access paths. Returns PATH_NULL after a diagnostic. */
path_id path_derive(path_table *t, const ir_inst *inst, path_id base, path_id other);

/* Whether `inst` makes a pointer or handle that can be made again anywhere from integers, and perhaps a
 * pointer. */
bool path_has_recipe(const ir_module *m, const ir_inst *inst);
/* The index of its pointer operand, or its operand count. */
uint32_t path_recipe_base(const ir_module *m, const ir_inst *inst);

/* A recipe is an opcode, then a pair of words for each operand. */
typedef enum { RECIPE_BASE, RECIPE_GLOBAL, RECIPE_INDICES /* With the operand's type. */ } recipe_operand;

bool path_is_holder(const path_table *t, path_id id);

word_span set_members(const path_table *t, path_set set);
path_set set_of(path_table *t, path_id id);
/* Sorts `ids`. */
path_set set_from(path_table *t, u32_vec *ids);
path_set set_union(path_table *t, path_set a, path_set b);
/* The most dynamic indices that any member has. */
uint32_t set_index_count(const path_table *t, path_set set);

static inline bool set_needs_selector(const path_table *t, path_set set)
{
    return set_members(t, set).count > 1;
}

/* Shapes: all that is known of a pointer or handle at compile time. The rest of it is a few 32-bit
 * *parts*. */
#ifndef SPVL_POINTER_SHAPE_H
#define SPVL_POINTER_SHAPE_H

#include "pointer/policy.h"

/* A shape's number is also the value of a selector that chooses it. */
typedef uint32_t shape_id;
/* A set of shapes; 0 is the empty one, which is what a pointer has until it is set. */
typedef uint32_t shape_set;

/* Null. It is in sets only where the module compares pointers, since nothing else can tell it from unset. */
enum { SHAPE_NULL = 0 };

typedef enum {
    SHAPE_NONE,
    SHAPE_GLOBAL,  /* `word` is a global variable. */
    SHAPE_LOCAL,   /* `word` is a variable, a parameter that stays, or a value that we cannot see through. */
    SHAPE_PASSED,  /* `word` numbers a local of some caller among those that this function is passed whole. */
    SHAPE_MEMBER,  /* `word` is a struct member, or a constant index that belongs to the shape. */
    SHAPE_FIXED,   /* `word` is a specialization constant that indexes a descriptor array. */
    SHAPE_INDEX,   /* One more part is the index. */
    SHAPE_LOAD,    /* The handle that the parent points to. */
    SHAPE_SAMPLED, /* OpSampledImage of the parent and `other`. */
    SHAPE_IMAGE,   /* OpImage of the parent. */
    SHAPE_RECIPE,  /* `word` numbers an instruction to repeat on the parent, if any, and on further parts. */
} shape_op;

typedef struct {
    /* What identifies it. */
    shape_op op;
    shape_id parent, other;
    uint32_t word;
    ir_id type; /* Of a root or a recipe, as declared. */
    /* Where a uniform index into a descriptor array was formed, and the call that last returned it. Two
     * uniform indices need not be uniform once merged, so they are two shapes. */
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
    shape_id root;
    uint32_t parts, depth;
} shape;

typedef struct {
    const policy *policy;
    arena *arena;
    interner shape_keys, sets, recipes;
    VEC(shape *) shapes;
    map unions;
    map step_sizes; /* From an OpPtrAccessChain and its base's shape to the elements in one step. */
    u32_vec scratch;
} shape_table;

shape_table shape_table_make(const policy *p, arena *a);

static inline const shape *shape_at(const shape_table *t, shape_id id)
{
    return t->shapes.items[id];
}

/* Reads only what identifies `description`. */
shape_id shape_make(shape_table *t, shape description);
/* The root that a global or local value is. */
shape_id shape_of_root(shape_table *t, const ir_inst *def);
shape_id shape_member(shape_table *t, shape_id base, uint32_t member);
/* The handle that `pointer` points to; `declared` counts only where the pointer is untyped. */
shape_id shape_load(shape_table *t, shape_id pointer, ir_id declared);
/* `declared` counts only where its image differs from the real one in Depth alone, as SPIR-V allows. */
shape_id shape_sampled(shape_table *t, shape_id image, shape_id sampler, ir_id declared);
/* One step of `chain`, by the id `index`. */
shape_id shape_step(shape_table *t, shape_id base, const ir_inst *chain, ir_id index);
/* The shape that a copy, OpSampledImage, OpImage, a recipe or the first step of an OpPtrAccessChain makes of
 * its operands' shapes. Returns SHAPE_NULL after a diagnostic. */
shape_id shape_derive(shape_table *t, const ir_inst *inst, shape_id base, shape_id other);

/* Whether `inst` makes a pointer or handle that can be made again anywhere from integers, and perhaps a
 * pointer. */
bool shape_has_recipe(const ir_module *m, const ir_inst *inst);
/* The index of its pointer operand, or its operand count. */
uint32_t shape_recipe_base(const ir_module *m, const ir_inst *inst);

/* A recipe is an opcode, then a pair of words for each operand. */
typedef enum { RECIPE_BASE, RECIPE_GLOBAL, RECIPE_PARTS /* With the operand's type. */ } recipe_operand;

bool shape_is_holder(const shape_table *t, shape_id id);

word_span set_members(const shape_table *t, shape_set set);
shape_set set_of(shape_table *t, shape_id id);
/* Sorts `ids`. */
shape_set set_from(shape_table *t, u32_vec *ids);
shape_set set_union(shape_table *t, shape_set a, shape_set b);
/* The most parts that any member has. */
uint32_t set_parts(const shape_table *t, shape_set set);

static inline bool set_needs_selector(const shape_table *t, shape_set set)
{
    return set_members(t, set).count > 1;
}

#endif

/* The IR: a module's instructions, in the binary's order and with its operand words, and the uses of each id.
 *
 * Read the structs freely, but change them only through ir/edit.h and ir/builder.h, which keep the use lists
 * and drop the analyses that an edit outdates. Everything lives until the module's pool is destroyed, so a
 * pointer to a removed instruction stays safe to read. */
#pragma once

#include "ir/grammar.h"
#include "ir/opcodes.h"
#include "support/diag.h"
#include "support/id_table.h"
#include "support/map.h"
#include "support/text.h"

typedef uint32_t ir_id; /* 0 is no id. */
typedef struct ir_inst ir_inst;
typedef struct ir_block ir_block;
typedef struct ir_function ir_function;
typedef VEC(ir_inst *) ir_inst_vec;
typedef VEC(ir_block *) ir_block_vec;
typedef VEC(ir_function *) ir_function_vec;

/* One operand, or one result type, that names an id. */
typedef struct ir_use {
    struct ir_use *next, *prev;
    ir_inst *user; /* NULL where the word is not an id. */
} ir_use;

typedef struct {
    ir_inst *first, *last;
    ir_block *block;       /* NULL outside blocks. */
    ir_function *function; /* NULL outside functions. */
} ir_list;

struct ir_inst {
    ir_inst *prev, *next;
    ir_list *list;  /* NULL once removed. */
    uint32_t *ops;  /* The words after the result type and the result id. */
    ir_use *edges;  /* [0] is for the result type, [1 + i] for ops[i]. */
    ir_id type, id; /* 0 where the opcode has none. */
    uint16_t op, count;
    uint16_t edge_count; /* Literals at the end have no edge. */
    uint16_t ext_set;    /* In an OpExtInstImport: its grammar kind, or 0 if the grammar lacks it. */
};

/* OpLine, OpNoLine and debug instructions are ordinary members of these lists, and may stand anywhere, among
 * phis and variables too. So what is inserted before an instruction has that instruction's source
 * position. */
struct ir_block {
    ir_block *prev, *next;
    ir_function *function; /* NULL once removed. */
    ir_id id;              /* The label's. */
    uint32_t index;        /* Its number in the function's current `cfg`. */
    ir_list head;          /* Ends in the OpLabel. */
    ir_list insts;         /* Ends in the terminator, with any merge instruction directly before it. */
};

struct ir_function {
    ir_function *prev, *next;
    ir_inst *def;           /* The OpFunction; its `list` is NULL once the function is removed. */
    ir_list head;           /* The OpFunction and the parameters. */
    ir_list tail;           /* Ends in the OpFunctionEnd. */
    ir_block *first, *last; /* NULL in a declaration. */
    struct cfg *cfg;        /* See analysis/cfg.h. */
    bool cfg_is_current;
    bool is_pure; /* See analysis/effects.h. */
};

typedef enum {
    IR_CAPABILITIES,
    IR_EXTENSIONS,
    IR_IMPORTS,
    IR_MEMORY_MODEL,
    IR_ENTRY_POINTS,
    IR_EXECUTION_MODES,
    IR_SOURCES, /* OpString and OpSource*. */
    IR_NAMES,
    IR_PROCESSES,
    IR_DECORATIONS,
    IR_GLOBALS, /* Types, constants, variables, undefs and debug information. */
    IR_TRAILER, /* What follows the last function. */
    IR_SECTION_COUNT
} ir_section;

typedef struct {
    ir_inst *def;
    ir_use *uses;
    ir_use *annotations; /* The names and decorations that target the id. They are not among `uses`. */
} ir_value;

typedef struct {
    pool *pool;
    arena arena;
    diag *diag;
    uint32_t version, generator, schema;
    size_t input_words;
    uint32_t bound;     /* One more than the largest id. */
    uint32_t max_bound; /* ir_new_id unwinds past this. */
    ir_list sections[IR_SECTION_COUNT];
    ir_function *first, *last;
    uint64_t edits;    /* Grows with every change. */
    uint64_t rewrites; /* For the report: a pass adds one for each construct that it rewrites. */

    id_table type_facts, scalar_counts; /* See analysis/type_facts.h. */
    bool had_nested_buffer_arrays;      /* In the input, where the validator does not check their blocks. */
    struct host_changes *host_changes;  /* See analysis/host_changes.h. */

    /* The rest is private to src/ir. */
    ir_inst *spare_insts;
    ir_block *spare_blocks;
    uint32_t spare_block_count;
    uint32_t spare_inst_count;
    ir_value *values;
    uint32_t value_capacity;
    u32_vec maybe_dead;
    map interned, capabilities;
    ir_id recent_u32s[67]; /* For ir_const_u32. The length is prime, since many are multiples of 4. */
    map member_index;      /* For the structs with many annotations: see ir/annotations.c. */
    VEC(ir_inst *) indexed_members;
    bool interned_is_built, capabilities_are_current;
    uint64_t opcodes[8], decorations[8]; /* For ir_may_hold and ir_may_be_decorated. */
    uint16_t *kinds;
    uint32_t kind_capacity;
    ir_inst nothing;
} ir_module;

/* The module lives in the pool. */
ir_module *ir_module_create(pool *p, diag *d, uint32_t max_bound);

/* Makes room for the definition and uses of ids below `bound`. */
void ir_reserve_ids(ir_module *m, uint32_t bound);

/* ---- Looking at values. These accept any id: one that is not defined gives an OpNop with no operands. */

static inline ir_inst *ir_def(const ir_module *m, ir_id id)
{
    ir_inst *def = id < m->value_capacity ? m->values[id].def : NULL;
    return def ? def : (ir_inst *)&m->nothing;
}

static inline SpvOp ir_op_of(const ir_module *m, ir_id id)
{
    return (SpvOp)ir_def(m, id)->op;
}

static inline ir_id ir_type_of(const ir_module *m, ir_id id)
{
    return ir_def(m, id)->type;
}

/* ops[i], or 0 where an optional operand is absent. */
static inline uint32_t ir_word(const ir_inst *inst, uint32_t i)
{
    return i < inst->count ? inst->ops[i] : 0;
}

/* In the binary. */
static inline uint32_t ir_word_count(const ir_inst *inst)
{
    return 1U + (inst->type != 0) + (inst->id != 0) + inst->count;
}

static inline bool ir_is_id(const ir_inst *inst, uint32_t i)
{
    return i + 1 < inst->edge_count && inst->edges[i + 1].user;
}

/* The string that starts at ops[i], and how many words it takes. */
const char *ir_string(const ir_inst *inst, uint32_t i);
uint32_t ir_string_words(const ir_inst *inst, uint32_t i);

/* The index in an OpEntryPoint's `ops` at which its interface starts. */
static inline uint32_t ir_interface_start(const ir_inst *entry_point)
{
    return 2 + ir_string_words(entry_point, 2);
}

static inline ir_use *ir_first_use(const ir_module *m, ir_id id)
{
    return id < m->value_capacity ? m->values[id].uses : NULL;
}

static inline ir_use *ir_first_annotation(const ir_module *m, ir_id id)
{
    return id < m->value_capacity ? m->values[id].annotations : NULL;
}

enum { IR_TYPE_USE = -1 };

/* The index in the user's `ops`, or IR_TYPE_USE. */
static inline int ir_use_index(const ir_use *use)
{
    return (int)(use - use->user->edges) - 1;
}

/* Each user once, in a deterministic order: the list to walk when the walk edits. */
ir_inst_vec ir_users(const ir_module *m, arena *a, ir_id id);

/* ---- Looking at structure. */

/* False only if the module has never held such an instruction: the way to skip a search for a rare one. */
static inline bool ir_may_hold(const ir_module *m, SpvOp op)
{
    return m->opcodes[op / 64 % COUNT_OF(m->opcodes)] >> op % 64 & 1;
}

/* The same for a decoration, of an id or of a member. */
static inline bool ir_may_be_decorated(const ir_module *m, SpvDecoration decoration)
{
    return m->decorations[decoration / 64 % COUNT_OF(m->decorations)] >> decoration % 64 & 1;
}

static inline bool ir_is_removed(const ir_inst *inst)
{
    return !inst->list;
}

static inline ir_block *ir_block_of(const ir_inst *inst)
{
    return inst->list ? inst->list->block : NULL;
}

static inline ir_function *ir_function_of(const ir_inst *inst)
{
    return inst->list ? inst->list->function : NULL;
}

/* From a label's id, and from a function's id. */
static inline ir_block *ir_block_at(const ir_module *m, ir_id label)
{
    return ir_block_of(ir_def(m, label));
}

static inline ir_function *ir_function_at(const ir_module *m, ir_id id)
{
    return ir_function_of(ir_def(m, id));
}

static inline ir_inst *ir_terminator(const ir_block *block)
{
    return block->insts.last;
}

/* The OpSelectionMerge or OpLoopMerge, or NULL. */
ir_inst *ir_merge_of(const ir_block *block);
/* The same if it is an `op`, or else NULL. */
static inline ir_inst *ir_merge_if(const ir_block *block, SpvOp op)
{
    ir_inst *merge = ir_merge_of(block);
    return merge && merge->op == op ? merge : NULL;
}

static inline bool ir_is_loop_header(const ir_block *block)
{
    return ir_merge_if(block, SpvOpLoopMerge);
}

/* The first instruction after the block's phis and variables. */
ir_inst *ir_body_of(const ir_module *m, const ir_block *block);
/* The first instruction from `inst` on that is an `op`, within the run of such and of debug instructions. */
ir_inst *ir_next_in_run(const ir_module *m, ir_inst *inst, SpvOp op);
/* The phi's value for a predecessor, or 0 for any other block. */
ir_id ir_incoming(const ir_inst *phi, const ir_block *from);
ir_inst *ir_next_param(ir_inst *inst);
/* Where in a call's `ops` the parameter's argument is. */
uint32_t ir_argument_index(const ir_inst *param);
/* The list after this one in the binary's order, or NULL. */
ir_list *ir_next_list(const ir_module *m, const ir_list *list);
/* The instructions in blocks that `is_wanted` accepts: the list to walk when the walk edits. */
ir_inst_vec ir_find_insts(const ir_module *m, arena *a, bool (*is_wanted)(const ir_inst *inst));
/* Whether an OpEntryPoint names it, as its function or in its interface. */
bool ir_is_in_entry_point(const ir_module *m, ir_id id);

#define IR_EACH_LIST(list, m)                                                                                \
    for (ir_list *list = (ir_list *)(m)->sections; list; list = ir_next_list(m, list))
#define IR_EACH(inst, list) for (ir_inst *inst = (list)->first; inst; inst = inst->next)
/* The body may remove `inst`, but no other. It does not visit what the body inserts beside `inst`. */
#define IR_EACH_SAFE(inst, list)                                                                             \
    for (ir_inst *inst = (list)->first, *inst##_next; inst && (inst##_next = inst->next, true);              \
         inst = inst##_next)
/* A removed block or function keeps its `next`, so the body may remove the one that it visits. */
#define IR_EACH_BLOCK(block, function) for (ir_block *block = (function)->first; block; block = block->next)
#define IR_EACH_FUNCTION(function, m)                                                                        \
    for (ir_function *function = (m)->first; function; function = function->next)
/* Those in the function's blocks, and in all functions' blocks. `break` leaves only the block. */
#define IR_EACH_IN_FUNCTION(inst, function)                                                                  \
    IR_EACH_BLOCK(inst##_block, function)                                                                    \
        IR_EACH(inst, &inst##_block->insts)
#define IR_EACH_IN_CODE(inst, m)                                                                             \
    IR_EACH_FUNCTION(inst##_function, m)                                                                     \
        IR_EACH_IN_FUNCTION(inst, inst##_function)
#define IR_EACH_PARAM(param, function)                                                                       \
    for (ir_inst *param = ir_next_param((function)->def); param; param = ir_next_param(param))
#define IR_EACH_LOCAL(variable, m, function)                                                                 \
    for (ir_inst *variable = ir_next_in_run(m, (function)->first->insts.first, SpvOpVariable); variable;     \
         variable = ir_next_in_run(m, variable->next, SpvOpVariable))
#define IR_EACH_PHI(phi, m, block)                                                                           \
    for (ir_inst *phi = ir_next_in_run(m, (block)->insts.first, SpvOpPhi); phi;                              \
         phi = ir_next_in_run(m, phi->next, SpvOpPhi))
/* The body must not edit the id's uses: take ir_users for that. */
#define IR_EACH_USE(use, m, id) for (const ir_use *use = ir_first_use(m, id); use; use = use->next)
#define IR_EACH_ANNOTATION(use, m, id)                                                                       \
    for (const ir_use *use = ir_first_annotation(m, id); use; use = use->next)
#define IR_EACH_ID_OPERAND(i, inst)                                                                          \
    for (uint32_t i = ir_next_id_operand(inst, 0); i < (inst)->count; i = ir_next_id_operand(inst, i + 1))

static inline uint32_t ir_next_id_operand(const ir_inst *inst, uint32_t i)
{
    for (; i + 1 < inst->edge_count; i++)
        if (inst->edges[i + 1].user)
            return i;
    return inst->count;
}

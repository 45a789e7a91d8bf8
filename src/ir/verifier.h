/* What the files of the verifier share. */
#pragma once

#include "ir/error.h"
#include "ir/verify.h"
#include "support/bitset.h"

enum { LANES_UNKNOWN = 0 };

/* All zero for an id that is not a type, or not yet defined. */
typedef struct {
    uint32_t hash; /* Equal for types that differ only in what passes repair. */
    uint32_t parts;
    uint32_t lanes;  /* Of a number or Boolean, or of a vector or cooperative matrix of them. */
    uint16_t op;     /* The type's own. */
    uint16_t scalar; /* OpTypeInt, OpTypeFloat or OpTypeBool for those; otherwise 0. */
    uint32_t width;
    uint16_t depth, pointer_depth;
} type_facts;

typedef struct {
    ir_module *m;
    bool is_kernel;
    arena arena;
    VEC(type_facts) types;  /* The first stands for all that is no type. */
    uint32_t *type_numbers; /* By id. */
    bitset defined;         /* So far. */
    bitset in_scope;        /* Of those, all but labels and what other functions define. */
    u32_vec locals;         /* Of those, what this function defines. */
    bitset announced;       /* By an OpTypeForwardPointer. */
    uint32_t value_parts;   /* Of the large values so far. */
} verifier;

/* An instruction, or the one inside an OpSpecConstantOp or OpExtInst. */
typedef struct {
    const ir_inst *inst;
    uint32_t op;
    uint32_t first; /* Where `ops` starts in the instruction's. */
    const uint32_t *ops;
    uint32_t count;
} operation;

#define MALFORMED(v, inst, ...) ir_error((v)->m, DIAG_MALFORMED, (inst), __VA_ARGS__)

static inline const type_facts *facts_of(const verifier *v, ir_id type)
{
    return &v->types.items[v->type_numbers[type]];
}

static inline const type_facts *facts_of_value(const verifier *v, ir_id value)
{
    return facts_of(v, ir_type_of(v->m, value));
}

static inline bool is_scalar(const type_facts *type)
{
    return type->scalar && type->op == type->scalar;
}

/* Whether a value can have the type. */
static inline bool is_data(const type_facts *type)
{
    return type->op && type->op != SpvOpTypeVoid && type->op != SpvOpTypeFunction;
}

/* verify_types.c */
bool verify_type(verifier *v, const ir_inst *inst);
bool verify_value_size(verifier *v, const ir_inst *inst);
bool have_same_lanes(const type_facts *a, const type_facts *b);
/* Whether a value of one type may stand for one of the other until the passes have run. */
bool are_alike(const verifier *v, ir_id a, ir_id b);

/* verify_signatures.c: the kind of each operand and of the result. */
bool verify_signature(verifier *v, const operation *o);
bool verify_extended(verifier *v, const ir_inst *inst);

/* verify_relations.c: how the types of operands and result must agree. Requires the signature. */
bool verify_relations(verifier *v, const operation *o);

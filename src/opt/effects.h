/* What an instruction does beside giving a result. Whatever is not listed here may do anything. */
#ifndef SPVL_OPT_EFFECTS_H
#define SPVL_OPT_EFFECTS_H

#include "opt/context.h"

typedef enum {
    EFFECT_NONE,    /* The result follows from the operands. */
    EFFECT_PLACED,  /* And from the block that it is in: derivatives, samples and handles. */
    EFFECT_READS,   /* It may read any memory or other invocations' values, but can go if it is unused. */
    EFFECT_DEBUG,   /* Source positions and debug information. */
    EFFECT_CONTROL, /* Branches, merge instructions, phis and variables. */
    EFFECT_LOAD,    /* Only ordinary ones: not volatile, coherent, or part of the memory model. */
    EFFECT_STORE,
    EFFECT_UNKNOWN,
} opt_effect;

opt_effect opt_effect_of(optimizer *o, const ir_inst *inst);

/* Whether `use` is the pointer of an ordinary load or store of its pointee. */
bool opt_is_simple_access(optimizer *o, const ir_use *use);

typedef struct {
    bool reads, writes;
    bool escapes; /* To something other than an access chain or a simple access, which may do either. */
} pointer_usage;

/* What is done through a pointer and the access chains on it. Appends those chains and the accesses to
 * `users` if that is not NULL, each chain before its own users. Uses `scratch`. */
pointer_usage opt_pointer_usage(optimizer *o, ir_id pointer, ir_inst_vec *users);

#endif

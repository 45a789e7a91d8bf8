/* Side effects, for every pass that moves or deletes code. An instruction that is not known may do anything.
 */
#pragma once

#include "ir/ir.h"

typedef enum {
    EFFECT_NONE,    /* The result follows from the operands. */
    EFFECT_PLACED,  /* And from the block that it is in: derivatives, samples and handles. */
    EFFECT_LOAD,    /* Only ordinary ones: not volatile, coherent, or part of the memory model. */
    EFFECT_READS,   /* It may read any memory or other invocations' values, but can go if it is unused. */
    EFFECT_DEBUG,   /* Source positions and debug information. */
    EFFECT_CONTROL, /* Branches, merge instructions, phis and variables. */
    EFFECT_STORE,   /* Again only ordinary ones. */
    EFFECT_UNKNOWN,
} effect_kind;

/* A call may do anything, unless its callee's `is_pure` is set. */
effect_kind effect_of(ir_module *m, const ir_inst *inst);
/* Whether an instruction in a function can go once its result is unused. */
bool is_removable(ir_module *m, const ir_inst *inst);
/* Whether a call whose result is unused can go: the value for `is_pure`. */
bool function_is_pure(ir_module *m, const ir_function *function);
/* Whether operand `i` is the pointer of an ordinary load or store of its whole pointee. */
bool is_simple_access(ir_module *m, const ir_inst *inst, int i);

/* Whether the built-in's value can change while an invocation of the stage runs. */
bool built_in_may_change(SpvBuiltIn built_in, SpvExecutionModel stage);
/* DECOR_COHERENT and DECOR_VOLATILE, as far as the module may have them at all. */
unsigned possible_qualifiers(const ir_module *m);

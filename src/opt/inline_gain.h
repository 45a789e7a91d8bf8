/* What inlining a function would gain, beside words. */
#pragma once

#include "opt/context.h"

typedef struct {
    /* A parameter or the result keeps memory or an array alive, which the caller might promote or read in
     * place. */
    bool frees_memory;
    /* Sets of parameters, as bits. Constants for all of one set decide a branch, a dividend, or an index of a
     * local or of descriptors. */
    VEC(uint64_t) deciding;
    bool picks_descriptor; /* One of them decides such an index. */
} inline_gain;

/* `callee_gain` gives the same for a function that this one calls. */
inline_gain inline_gain_of(pass_context *c, arena *a, ir_function *function,
                           const inline_gain *(*callee_gain)(const pass_context *c, ir_id callee));
/* Whether the call has constants for one of those sets. */
bool constants_decide(const ir_module *m, const inline_gain *gain, const ir_inst *call);

/* Whether it is a phi of a loop that asks to be unrolled. */
bool may_be_unrolled_counter(const ir_inst *inst);

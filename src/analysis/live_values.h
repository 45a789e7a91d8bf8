/* Which values can make a difference to what a module does: a backward marking from the instructions with an
 * effect, with a worklist, through Function and Private memory and through calls. It takes every branch to be
 * live. */
#pragma once

#include "ir/ir.h"

typedef struct {
    bitset values;  /* A variable is live if something live may read it. */
    bitset results; /* The functions whose result is live. */
} live_values;

/* With `all_arguments`, an argument is live even where its parameter is not. */
live_values live_values_of(ir_module *m, arena *a, bool all_arguments);
/* For an instruction in a function: the id with which it lives or dies, which is its own or that of the
 * variable that it writes. 0 if it has an effect. */
ir_id liveness_subject(ir_module *m, const ir_inst *inst);

/* Store-to-load forwarding, redundant load elimination and dead store elimination, during one walk over a
 * function's blocks in reverse postorder. */
#pragma once

#include "analysis/effects.h"
#include "analysis/origin.h"
#include "opt/context.h"

typedef struct {
    ir_inst *inst; /* NULL: anything may have been read, and written if `writes`. */
    bool writes;
    SpvStorageClass storage;
    pointer_origin origin;
} memory_event;

typedef struct {
    pass_context *c;
    const cfg *graph;
    VEC(memory_event) events;
    map latest, latest_store; /* From a pointer to an event's index + 1. */
} memory_log;

void memory_enter_block(memory_log *log, const cfg_node *node);
/* For every instruction, in order. It may remove or replace that one, and remove earlier stores. */
void memory_visit(memory_log *log, ir_inst *inst, effect_kind effect);

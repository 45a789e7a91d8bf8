/* Removing what debug information and interface lists still mention, and the candidates for dead code. */
#pragma once

#include "ir/operand_names.h"

/* Has the next sweep_dead_code consider the id, whether or not an edit left it unused. */
void ir_mark_maybe_dead(ir_module *m, ir_id id);
/* Forgets the candidates without deleting them. */
void ir_forget_maybe_dead(ir_module *m);

/* Whether anything but debug information and interface lists uses the id. */
bool ir_is_needed(const ir_module *m, ir_id id);
/* Takes the id out of debug information and interface lists. */
void ir_detach(ir_module *m, ir_id id);
/* ir_detach, then ir_remove. */
void ir_discard(ir_module *m, ir_inst *inst);
/* The DebugInfoNone of a debug instruction's set. */
ir_id ir_debug_none(ir_module *m, const ir_inst *debug);

/* Moves each global after those that it uses. So a pass may freely make an old global use a new one. */
void ir_sort_globals(ir_module *m);

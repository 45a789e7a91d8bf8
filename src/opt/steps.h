/* The steps that optimize.c puts in order. Each file's first comment describes its step. */
#ifndef SPVL_OPT_STEPS_H
#define SPVL_OPT_STEPS_H

#include "opt/context.h"

/* The steps on a function need this to have returned true since a block last became unreachable. */
bool opt_prune_blocks(optimizer *o, ir_function *function);

void opt_sroa(optimizer *o, ir_function *function);
void opt_mem2reg(optimizer *o, ir_function *function);
void opt_simplify(optimizer *o, ir_function *function);
void opt_remove_dead_code(optimizer *o, ir_function *function);
void opt_flatten_selections(optimizer *o, ir_function *function);
void opt_bypass_empty_blocks(optimizer *o, ir_function *function);
void opt_unwrap_switches(optimizer *o, ir_function *function);
void opt_unroll_loops(optimizer *o, ir_function *function);
/* `into_continue` also joins a loop's last block, if that is empty, to its continue target, where less can be
 * inlined. */
void opt_merge_blocks(optimizer *o, ir_function *function, bool into_continue);

/* Last, since promotion would undo it. */
void opt_restore_for_loops(optimizer *o, ir_function *function);
void opt_avoid_translator_faults(optimizer *o, ir_function *function);

/* For inlining without -O, whose locals may have types with a layout, which Vulkan forbids. Promotes the
 * structs and arrays whose ids start at `first_new`. */
void opt_promote_new_aggregates(optimizer *o, ir_function *function, ir_id first_new);

/* For a function that is not external or recursive. Says whether it changed. */
bool opt_simplify_signature(optimizer *o, ir_function *function);
/* Whether the call's types are exactly its callee's, which they need not be where lowering was skipped. */
bool opt_call_fits(const ir_module *m, const ir_inst *call);

void opt_merge_duplicates(optimizer *o);
void opt_mend_negative_indices(optimizer *o);
void opt_localize_variables(optimizer *o);
void opt_remove_dead_functions(optimizer *o);
/* After opt_remove_dead_functions. */
void opt_remove_dead_globals(optimizer *o);

#endif

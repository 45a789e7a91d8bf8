/* Changes to blocks and functions. */
#pragma once

#include "ir/edit.h"

/* With no instructions at all, for the reader. `after` may be NULL: last in the module. */
ir_function *ir_link_function(ir_module *m, ir_function *after);
/* With no instructions at all, for the reader. `after` may be NULL: last in the function. */
ir_block *ir_link_block(ir_module *m, ir_function *function, ir_block *after);

/* An empty block with a new label. A block must stand after those that dominate it. */
ir_block *ir_add_block(ir_module *m, ir_function *function, ir_block *after);
void ir_move_block(ir_module *m, ir_block *block, ir_block *after);

/* Phis and branches elsewhere that name the block are the caller's to repair. */
void ir_remove_block(ir_module *m, ir_block *block);
void ir_remove_function(ir_module *m, ir_function *function);

/* At the end of the parameters if `before` is NULL. Follow such edits with ir_update_signature. */
ir_id ir_add_param(ir_module *m, ir_function *function, ir_inst *before, ir_id type);
/* Makes the function's type agree with its parameters and its result. */
void ir_update_signature(ir_module *m, arena *a, ir_function *function);
/* A DebugFunctionDefinition must be in the entry block: call this after splitting that. */
void ir_hoist_debug_definition(ir_module *m, const ir_function *function);

/* Moves `inst` and all that follows it to a new block, and returns that. The old block is left with no
 * terminator. Phis in the successors are repaired, the source position and debug scope carry over, and
 * images, which must be used in the block that makes them, are made again.
 * The time follows what is moved, so split a long block from its end backward. */
ir_block *ir_split_block(ir_module *m, ir_inst *inst);

/* Sends every edge from `from` to `to` through one new block, and returns that. */
ir_block *ir_split_edge(ir_module *m, ir_block *from, ir_block *to);

/* Makes again, directly before `user`, the loaded and sampled images that it takes: those from the block
 * `from`, or all of them if that is NULL. */
void ir_remake_images(ir_module *m, ir_inst *user, const ir_block *from);

/* Repeats at the top of `block` the source position and debug scope that hold just after `at`, which may be
 * NULL. */
void ir_copy_position(ir_module *m, const ir_inst *at, ir_block *block);

/* Makes it legal to put a selection or loop directly before `inst`: where that is in a loop header, the
 * header keeps only its phis and its OpLoopMerge, and the rest moves to a new block. */
void ir_leave_loop_header(ir_module *m, ir_inst *inst);

/* In the phis of `block`. */
void ir_rename_predecessor(ir_module *m, ir_block *block, ir_id old_label, ir_id new_label);

/* A copy with new ids, directly after `after`, with names, decorations and its own debug function, but no
 * linkage. `ids` receives the new id of each old one, and lives in `a`. */
ir_function *ir_clone_function(ir_module *m, ir_function *function, ir_function *after, arena *a, map *ids);

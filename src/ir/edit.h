/* Changes to a module. Each costs time in proportion to what it touches. */
#pragma once

#include "ir/operand_names.h"

/* An id may be used before the instruction that defines it is made. */
ir_id ir_new_id(ir_module *m);

/* Makes an instruction at the end of `list`, or ahead of `before` if that is not NULL. */
ir_inst *ir_insert(ir_module *m, ir_list *list, ir_inst *before, SpvOp op, ir_id type, ir_id id,
                   const uint32_t *ops, uint32_t count);
/* The same for operands whose kinds are known, from ir_classify_operands. */
ir_inst *ir_insert_classified(ir_module *m, ir_list *list, ir_inst *before, SpvOp op, ir_id type, ir_id id,
                              const uint32_t *ops, const uint16_t *kinds, uint32_t count);
/* A copy under the given id, with each id that `renamed` holds replaced. `renamed` may be NULL. */
ir_inst *ir_insert_copy(ir_module *m, ir_list *list, ir_inst *before, const ir_inst *inst, ir_id id,
                        const map *renamed);

/* The id that stands for `id` in a copy: itself, unless `renamed` says otherwise. */
static inline ir_id ir_renamed(const map *renamed, ir_id id)
{
    ir_id other = map_get(renamed, id);
    return other ? other : id;
}
void ir_move(ir_module *m, ir_inst *inst, ir_list *list, ir_inst *before);

/* Removes the instruction with its names and decorations. Its users must go or change too, in any order. */
void ir_remove(ir_module *m, ir_inst *inst);

/* For an id and a literal alike, provided that the new word does not change how the others are read. */
void ir_set_operand(ir_module *m, ir_inst *inst, uint32_t i, uint32_t word);
/* In every operand of the instruction that names `from`. */
void ir_replace_operand(ir_module *m, ir_inst *inst, ir_id from, ir_id to);
void ir_set_type(ir_module *m, ir_inst *inst, ir_id type);
/* Makes it another instruction, with the same place, id, users and decorations. `ops` may point into its
 * own. */
void ir_rewrite(ir_module *m, ir_inst *inst, SpvOp op, ir_id type, const uint32_t *ops, uint32_t count);
void ir_append_operands(ir_module *m, ir_inst *inst, const uint32_t *ops, uint32_t count);
void ir_erase_operands(ir_module *m, ir_inst *inst, uint32_t first, uint32_t count);

/* Leaves the names and decorations where they are. */
void ir_replace_uses(ir_module *m, ir_id old_id, ir_id new_id);
/* ir_replace_uses, then ir_remove. Copy first any decoration that the new value needs. */
void ir_replace(ir_module *m, ir_inst *inst, ir_id new_id);

/* Calls `rewrite` on every instruction in a block, and counts in `m->rewrites` the calls that return true.
 * The callback may insert before the instruction, and change or remove it. An error ends the walk. */
void ir_rewrite_insts(ir_module *m, bool (*rewrite)(ir_module *m, ir_inst *inst));

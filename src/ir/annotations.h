/* Names and decorations. Passes never see decoration groups: the pipeline flattens them first. */
#pragma once

#include "ir/operand_names.h"

/* The instruction that applies the decoration, or NULL. Its parameters start at ops[2], or ops[3] for a
 * member. */
ir_inst *ir_find_decoration(const ir_module *m, ir_id id, SpvDecoration decoration);
ir_inst *ir_find_member_decoration(const ir_module *m, ir_id type, uint32_t member, SpvDecoration decoration);
/* Whether there is such a decoration. If so, `value` receives its first literal. */
bool ir_decoration_literal(const ir_module *m, ir_id id, SpvDecoration decoration, uint32_t *value);
bool ir_member_decoration_literal(const ir_module *m, ir_id type, uint32_t member, SpvDecoration decoration,
                                  uint32_t *value);
/* Lets ir_find_member_decoration find a decoration that was made or changed. The edits call this. */
void ir_index_member_decoration(ir_module *m, const ir_inst *annotation);
bool ir_has_decorations(const ir_module *m, ir_id id);
/* Imported or exported. */
bool ir_is_linked(const ir_module *m, ir_id id);
/* The one that an instruction applies, to its target or to a member. SpvDecorationMax for any other. */
SpvDecoration ir_decoration_in(const ir_inst *annotation);

/* These do nothing where the decoration is there already. `params` are literals. */
void ir_decorate(ir_module *m, ir_id id, SpvDecoration decoration, const uint32_t *params, uint32_t count);
void ir_decorate_member(ir_module *m, ir_id type, uint32_t member, SpvDecoration decoration,
                        const uint32_t *params, uint32_t count);
/* From the id and from its members. */
void ir_undecorate(ir_module *m, ir_id id, SpvDecoration decoration);

/* One name or decoration, for another target. */
void ir_copy_annotation(ir_module *m, const ir_inst *annotation, ir_id to);
/* One decoration, where `from` has it and `to` does not. */
void ir_copy_decoration(ir_module *m, ir_id from, ir_id to, SpvDecoration decoration);
/* RelaxedPrecision, for a value that does part of the work of `from`. */
static inline void ir_copy_precision(ir_module *m, ir_id from, ir_id to)
{
    ir_copy_decoration(m, from, to, SpvDecorationRelaxedPrecision);
}
/* All of them, those of members too; ir_copy_annotations copies the names as well. */
void ir_copy_decorations(ir_module *m, ir_id from, ir_id to);
void ir_copy_annotations(ir_module *m, ir_id from, ir_id to);
/* The new value takes over the instruction's users, names and decorations. */
void ir_supersede(ir_module *m, ir_inst *inst, ir_id value);

const char *ir_name(const ir_module *m, ir_id id); /* NULL if it has none. */
void ir_set_name(ir_module *m, ir_id id, const char *name);

/* Appends `text` as a literal string. */
void ir_push_string(arena *a, u32_vec *words, const char *text);

void ir_flatten_decoration_groups(ir_module *m);

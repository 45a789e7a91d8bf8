/* The parts of mend_front_end_forms. Each works in a scratch arena, and returns false after a diagnostic. */
#ifndef SPVL_LOWER_ADDRESS_SPACE_FRONT_END_FORMS_H
#define SPVL_LOWER_ADDRESS_SPACE_FRONT_END_FORMS_H

#include "ir/settings.h"

bool interpolates_a_copy(const ir_module *m, const ir_inst *inst);
bool mend_interpolation(ir_module *m, const ir_settings *settings, arena *a);

bool has_illegal_offset(const ir_module *m, const ir_settings *settings, const ir_inst *inst);
bool mend_offsets(ir_module *m, const ir_settings *settings, arena *a);

/* `insts` is what may_need_constants accepted. */
bool may_need_constants(const ir_inst *inst);
bool mend_constant_operands(ir_module *m, arena *a, const ir_inst_vec *insts);

bool is_interlock_marker(const ir_inst *inst);
void mend_interlock(ir_module *m, arena *a);

/* These look only at the globals to see whether there is work. */
bool mend_descriptors(ir_module *m, arena *a);
void mend_debug_order(ir_module *m, arena *a);
void mend_volatile_built_ins(ir_module *m, arena *a);

#endif

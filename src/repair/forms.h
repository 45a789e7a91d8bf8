/* The parts of mend_front_end_forms. Each works in a scratch arena, and returns false after a diagnostic. */
#ifndef REPAIR_FORMS_H
#define REPAIR_FORMS_H

#include "target/settings.h"

bool interpolates_a_copy(const ir_module *m, const ir_inst *inst);
bool repair_interpolation(ir_module *m, const pass_settings *settings, arena *a);

bool has_illegal_offset(const ir_module *m, const pass_settings *settings, const ir_inst *inst);
bool repair_offsets(ir_module *m, const pass_settings *settings, arena *a);

/* `insts` is what may_need_constants accepted. */
bool may_need_constants(const ir_inst *inst);
bool repair_constant_operands(ir_module *m, arena *a, const ir_inst_vec *insts);

bool is_interlock_marker(const ir_inst *inst);
void repair_interlock(ir_module *m, arena *a);

/* These look only at the globals to see whether there is work. */
bool repair_descriptors(ir_module *m, arena *a);
void repair_debug_order(ir_module *m, arena *a);
void repair_volatile_built_ins(ir_module *m, arena *a);

#endif

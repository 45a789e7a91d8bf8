/* Diagnostics about instructions. */
#pragma once

#include "ir/operand_names.h"

/* Records the error with the instruction in assembly, its function and its source position; `inst` may be
 * NULL. Returns false. Follow it with any notes, then with diag_hint(m->diag, ...). */
PRINTF_LIKE(4, 5) bool ir_error(ir_module *m, diag_kind kind, const ir_inst *inst, const char *format, ...);
PRINTF_LIKE(3, 4) void ir_error_note(ir_module *m, const ir_inst *inst, const char *format, ...);

static inline bool ir_failed(const ir_module *m)
{
    return m->diag->failed;
}

/* `%name`, or `%12` where it has none. In the module's arena. */
const char *ir_id_text(ir_module *m, ir_id id);

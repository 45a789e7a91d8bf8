/* The interface lists of entry points. */
#pragma once

#include "transform/pass.h"

/* Adds to each entry point the globals that its call tree uses and that the module's version wants listed.
 * The pipeline calls this after each pass that changed something. */
void interface_update(ir_module *m);
/* Also takes out what the version does not want listed, or listed twice. It uses `marks`. */
void interface_relist(pass_context *c);
/* Takes the variables with that mark out of every list: one by one would shift the lists each time. */
void interface_trim(pass_context *c, uint32_t mark);
/* Whether the module's version has entry points list such a global. */
bool interface_lists(const ir_module *m, const ir_inst *global);

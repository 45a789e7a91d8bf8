/* The interface lists of entry points. */
#ifndef SPVL_ANALYSIS_INTERFACE_H
#define SPVL_ANALYSIS_INTERFACE_H

#include "ir/module.h"

/* The index in an OpEntryPoint's `ops` at which its interface starts. */
uint32_t interface_start(const ir_inst *entry_point);

/* Adds to each entry point the globals that its call tree uses and that the module's version wants listed.
 * The pipeline calls this after each pass that changed something. */
void interface_update(ir_module *m);

#endif

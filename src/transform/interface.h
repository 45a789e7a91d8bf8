/* The interface lists of entry points. */
#ifndef TRANSFORM_INTERFACE_H
#define TRANSFORM_INTERFACE_H

#include "ir/ir.h"

/* Adds to each entry point the globals that its call tree uses and that the module's version wants listed.
 * The pipeline calls this after each pass that changed something. */
void interface_update(ir_module *m);

#endif

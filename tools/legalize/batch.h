/* Many inputs on several threads. */
#ifndef SPVL_TOOLS_BATCH_H
#define SPVL_TOOLS_BATCH_H

#include "legalize/command.h"

/* Tries every input. What it writes and prints does not depend on the number of threads. */
exit_status run_batch(const command *c);

#endif

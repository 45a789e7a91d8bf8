/* Many inputs on several threads. */
#pragma once

#include "legalize/command.h"

/* Tries every input. What it writes and prints does not depend on the number of threads. */
exit_status run_batch(const command *c);

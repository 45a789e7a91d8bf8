/* Second attempts at a module that could not be made legal, with the PASS_ON_RETRY passes. */
#pragma once

#include "driver/job.h"

/* Calls `attempt` until it has found the fewest resources that have to go, and returns whether there is an
 * output. If not, the first error stands: it is about the module as the user knows it. */
bool retry(job *j, bool (*attempt)(void *context), void *context);

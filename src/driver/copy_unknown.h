/* --copy-unknown: a module that is newer than our grammar goes through as it is. */
#pragma once

#include "driver/job.h"

/* After the reader has refused the input. Makes the error a warning and the input the output, or else adds a
 * hint. */
bool copy_unknown(job *j);

/* The folders below --out-dir. */
#pragma once

#include "legalize/plan.h"

/* Makes the outputs' folders, and refuses those that a link would lead out of `out_dir`. */
void prepare_outputs(plan *p, const char *out_dir);

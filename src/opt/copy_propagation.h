/* Copy propagation from read-only memory. */
#pragma once

#include "analysis/pointer_uses.h"
#include "opt/context.h"

/* For a Private variable that does not escape: where it only ever holds a copy of one place, makes its loads
 * read that. */
void propagate_private_copy(pass_context *c, const pointer_uses *derived);

/* Makes lifetime markers legal. */
#ifndef SPVL_LOWER_LIFETIME_REPAIR_H
#define SPVL_LOWER_LIFETIME_REPAIR_H

#include "target/settings.h"

/* The validator takes markers only from a kernel with physical addressing. */
bool may_hold_markers(const ir_module *m);
/* Points each at a Function object that is just the bytes that it covers, or removes it. */
void repair_markers(ir_module *m, arena *a, const ir_inst_vec *markers, lifetime_mode mode);

#endif

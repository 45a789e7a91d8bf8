/* Makes lifetime markers legal. */
#pragma once

#include "target/settings.h"

typedef enum { LIFETIME_AUTO, LIFETIME_KEEP, LIFETIME_STRIP, LIFETIME_UNDEF, LIFETIME_INSERT } lifetime_mode;

/* The validator takes markers only from a kernel with physical addressing. */
bool may_hold_markers(const ir_module *m);
/* Points each at a Function object that is just the bytes that it covers, or removes it. */
void repair_markers(ir_module *m, arena *a, const ir_inst_vec *markers, lifetime_mode mode);

/* From words to IR. */
#pragma once

#include "ir/ir.h"

/* Fills an empty module from words in the host's byte order, which it copies. Checks the header, that each
 * instruction fits its grammar and its place, that ids are in bounds and defined once, and that blocks end.
 * ir_verify checks the rest. */
bool read_module(ir_module *m, const uint32_t *words, size_t count);

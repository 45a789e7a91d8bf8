/* From IR to words. */
#pragma once

#include "ir/ir.h"

size_t written_size(const ir_module *m); /* In words. */
/* With `compact_ids`, numbers the ids from 1 in the order in which they appear. */
void write_module(ir_module *m, bool compact_ids, uint32_t *words);

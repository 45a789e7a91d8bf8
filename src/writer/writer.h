/* From IR to words. */
#ifndef SPVL_WRITER_WRITER_H
#define SPVL_WRITER_WRITER_H

#include "ir/ir.h"

size_t written_size(const ir_module *m); /* In words. */
/* With `compact_ids`, numbers the ids from 1 in the order in which they appear. */
void write_module(ir_module *m, bool compact_ids, uint32_t *words);

#endif

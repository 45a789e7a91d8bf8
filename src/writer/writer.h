/* From IR to words. */
#pragma once

#include "ir/ir.h"

size_t written_size(const ir_module *m); /* In words. */
typedef enum {
    IDS_AS_THEY_ARE,
    IDS_COMPACT,   /* From 1, in the order in which they appear. */
    IDS_CANONICAL, /* See writer/canonical_ids.h. */
} id_numbering;

void write_module(ir_module *m, id_numbering numbering, uint32_t *words);
/* The same into the arena. `size` is from written_size. */
word_span written_words(ir_module *m, arena *a, size_t size, id_numbering numbering);

/* Tells the words of an instruction apart, by the grammar. */
#pragma once

#include "ir/operand_names.h"

/* Writes to `kinds` the grammar kind (an index for grammar_kind_at) of each of the `count` words that follow
 * the result type and id. Returns NULL, or what is wrong with them, in the module's arena.
 * `m` must already define an OpExtInst's import, and an OpSwitch's selector if that is 64 bits wide. */
const char *ir_classify_operands(ir_module *m, uint32_t op, const uint32_t *words, uint32_t count,
                                 uint16_t *kinds);

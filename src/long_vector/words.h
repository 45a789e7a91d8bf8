/* Between scalars of one type and the little-endian u32 words that hold them. */
#pragma once

#include "long_vector/lowering.h"

void lv_pack(lowering *c, const ir_id *scalars, uint32_t count, ir_id *words);
void lv_unpack(lowering *c, ir_id type, const ir_id *words, uint32_t count, ir_id *scalars);
/* Two f16 in a word, in a way that a driver does not undo where the word is unpacked again. */
ir_id lv_pack_opaquely(lowering *c, ir_id low, ir_id high);

/* The dynamic indices of a pointer are 32-bit unsigned integers. Several may be packed in a vector or array.
 */
#pragma once

#include "ir/ir.h"

/* How many dynamic indices hold a value of a scalar or vector type; 0 for any other. */
uint32_t indices_in_type(const ir_module *m, ir_id type);
void indices_split(ir_builder *b, arena *a, ir_id value, u32_vec *indices);
ir_id indices_join(ir_builder *b, ir_id type, const ir_id *indices);

/* Converts an integer of any type to a dynamic index, extending its sign as an access chain does; and back.
 */
ir_id index_from_integer(ir_builder *b, ir_id integer);
ir_id index_to_integer(ir_builder *b, ir_id type, ir_id index);

/* Void for no words, the integer for one, and else a vector or an array. */
ir_id packed_type(ir_module *m, uint32_t count);
/* A constant where all the dynamic indices are. */
ir_id pack_words(ir_builder *b, const ir_id *indices, uint32_t count);
ir_id unpack_word(ir_builder *b, ir_id packed, uint32_t i);

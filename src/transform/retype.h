/* Gives a variable another type or storage class, and all that derives from it the type that follows. */
#pragma once

#include "transform/pass.h"

/* Requires: its pointers are local. A Private variable loses the decorations of an interface. */
void set_storage_class(pass_context *c, ir_inst *variable, SpvStorageClass storage);
/* For an image, or an array of them. Requires: pointer_name_descriptors. */
void set_image_type(pass_context *c, ir_inst *variable, ir_id image);
/* The image type with one of its operands changed. */
ir_id image_type_with(ir_module *m, ir_id image, uint32_t operand, uint32_t value);
/* Moves each BufferBlock from the Uniform class to StorageBuffer, as a Block. Requires: their pointers are
 * local. */
void replace_buffer_blocks(pass_context *c);

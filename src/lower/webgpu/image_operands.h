/* The optional operands of an image instruction, by their bits in its mask. */
#pragma once

#include "ir/ir.h"

/* The first id of that operand, or 0 if the instruction lacks it. Grad's second follows at `index` 1. */
ir_id image_operand(const ir_inst *inst, uint32_t bit, uint32_t index);
void drop_image_operands(ir_module *m, ir_inst *inst, uint32_t bits);
/* For an operand of one id that the instruction lacks. */
void add_image_operand(ir_module *m, ir_inst *inst, uint32_t bit, ir_id value);

/* The image that an image instruction works on. */
ir_image image_of_operation(const ir_module *m, const ir_inst *inst);
/* Whether the offset is a constant within WGSL's range of -8 to 7. */
bool is_near_offset(const ir_module *m, ir_id offset);

static inline bool is_size_query(const ir_inst *inst)
{
    return inst->op == SpvOpImageQuerySize || inst->op == SpvOpImageQuerySizeLod;
}

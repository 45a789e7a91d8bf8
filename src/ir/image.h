/* Image types. */
#pragma once

#include "ir/operand_names.h"

typedef struct {
    ir_id type; /* 0 if it is no image. */
    ir_id sampled_type;
    SpvDim dim;
    bool arrayed, multisampled;
    bool is_depth;       /* Known to be. */
    bool may_be_storage; /* Not known to be sampled, nor an attachment. */
    SpvImageFormat format;
} ir_image;

ir_image ir_image_of(const ir_module *m, ir_id type);

/* The mask of an instruction's image operands; 0 for an instruction that has none. */
uint32_t ir_image_operands(const ir_inst *inst);

/* 4 for Unknown. */
uint32_t ir_format_channels(SpvImageFormat format);

/* The capabilities that reading or writing a storage image of this shape takes, whatever its format.
 * Returns how many. */
uint32_t ir_storage_image_capabilities(const ir_image *image, SpvCapability capabilities[3]);

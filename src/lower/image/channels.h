/* Between texels of four channels and narrower values. */
#ifndef SPVL_LOWER_IMAGE_CHANNELS_H
#define SPVL_LOWER_IMAGE_CHANNELS_H

#include "ir/ir.h"

/* A number, or a vector of fewer than four. */
bool texel_is_narrow(const ir_module *m, ir_id type);
ir_id texel_type_for(ir_module *m, ir_id type);
/* With zeros. */
ir_id texel_pad(ir_builder *b, ir_id value);
ir_id texel_first_channels(ir_builder *b, ir_id texel, ir_id type);

#endif

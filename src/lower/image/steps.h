/* The parts of the image pass. */
#pragma once

#include "target/settings.h"

void image_widen_access(ir_module *m, const pass_settings *settings, ir_inst *inst);
/* Converts the float coordinate of an access or a texel pointer, and says whether it had to. */
bool image_make_coordinate_integer(ir_module *m, ir_inst *inst);

void image_lower_texel_pointer(ir_module *m, const pass_settings *settings, arena *a, ir_inst *pointer);

/* ---- Between texels of four channels and narrower values. */

/* Whether it is a number, or a vector of fewer than four. */
bool texel_is_narrow(const ir_module *m, ir_id type);
ir_id texel_type_for(ir_module *m, ir_id type);
/* Widens the value to four channels, with zeros. */
ir_id texel_pad(ir_builder *b, ir_id value);
ir_id texel_first_channels(ir_builder *b, ir_id texel, ir_id type);

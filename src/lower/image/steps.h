/* The parts of the image pass. */
#ifndef SPVL_LOWER_IMAGE_STEPS_H
#define SPVL_LOWER_IMAGE_STEPS_H

#include "target/settings.h"

void image_widen_access(ir_module *m, const pass_settings *settings, ir_inst *inst);
/* Of an access or a texel pointer. Says whether it was not. */
bool image_make_coordinate_integer(ir_module *m, ir_inst *inst);

void image_lower_texel_pointer(ir_module *m, const pass_settings *settings, arena *a, ir_inst *pointer);

#endif

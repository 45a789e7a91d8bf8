/* The parts of webgpu-check. Each stops at its first diagnostic. */
#pragma once

#include "transform/pass.h"

/* Whether --ignore-webgpu-limits is given. */
bool ignores_limits(const pass_context *c);
#define BEYOND_LIMITS "or pass --ignore-webgpu-limits if the device allows more"

void check_resources(pass_context *c);
void check_image_operation(pass_context *c, const ir_inst *inst);
void check_interfaces(pass_context *c);

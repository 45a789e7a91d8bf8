#pragma once

#include "transform/pass.h"

extern const pass pass_raise_version, pass_lower_version;

/* The version that the output must have, as in a module's header. The module's own if none is asked for. */
uint32_t wanted_version(const pass_context *c);

/* The one uniform buffer that takes the push constants and the values that the host supplies. It is at 0:999
 * unless --push-constant-binding moves it. */
#pragma once

#include "analysis/host_changes.h"
#include "transform/pass.h"

extern const pass_option push_constant_binding_flag;

/* Its set and binding; the other members are zero. */
host_value host_buffer_place(const pass_context *c);
void bind_as_host_buffer(pass_context *c, ir_id variable, bool has_push_constants);

/* Gives every pointer its real storage class, and removes illegal forms of pointers and handles.
 *
 *   Before:  %p = OpAccessChain %buffer %0 %i      After:  OpFunctionCall %f_for_buffer %i
 *            OpFunctionCall %f %p
 *
 * Requires:   nothing.
 * Guarantees: in a shader, each pointer and handle is used as Vulkan allows; in a kernel, no pointer is
 *             Generic whose class can be known.
 * Leaves:     legal forms, variable pointers among them where the module declares those, and the
 *             signatures of linked functions. It inlines nothing. */
#ifndef REPAIR_ADDRESS_SPACE_H
#define REPAIR_ADDRESS_SPACE_H

#include "ir/outcome.h"
#include "target/settings.h"

ir_outcome lower_address_space(ir_module *m, const pass_settings *settings);

#endif

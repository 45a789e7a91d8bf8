/* Mends what HLSL front ends leave to legalization, other than pointers and handles.
 * docs/passes/front-end-forms.md describes each form.
 *
 * Requires:   each pointer comes from a variable, or from a parameter that stands for a whole one.
 * Guarantees: InterpolateAt* takes a pointer into an Input, and image offsets are constant where need be.
 * Leaves:     code that Vulkan takes as it is. */
#ifndef SPVL_LOWER_ADDRESS_SPACE_FRONT_END_FRONT_END_H
#define SPVL_LOWER_ADDRESS_SPACE_FRONT_END_FRONT_END_H

#include "ir/settings.h"

/* Returns false after a diagnostic. */
bool mend_front_end_forms(ir_module *m, const ir_settings *settings);

#endif

/* Repairs what HLSL front ends leave to legalization, other than pointers and handles.
 * docs/passes/front-end-forms.md describes each form.
 *
 * Requires:   each pointer comes from a variable, or from a parameter that stands for a whole one.
 * Guarantees: InterpolateAt* takes a pointer into an Input, and image offsets are constant where need be.
 * Leaves:     code that Vulkan takes as it is. */
#ifndef REPAIR_FRONT_END_H
#define REPAIR_FRONT_END_H

#include "target/settings.h"

/* Returns false after a diagnostic. */
bool repair_front_end_forms(ir_module *m, const pass_settings *settings);

#endif

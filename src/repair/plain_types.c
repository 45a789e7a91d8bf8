/* Takes explicit layouts off the memory that has none: VUID-StandaloneSpirv-None-10684.
 *
 *   Before:  %local = OpVariable %ptr_to_laid_out      After:  %local = OpVariable %ptr_to_plain
 *            OpStore %local %from_buffer                       OpStore %local (OpCopyLogical %from_buffer)
 *
 * Requires: storage classes are resolved. Leaves: what the module's version and capabilities allow. */
#include "pointer/plain_types.h"

static bool applies(const pass_context *c)
{
    return is_shader(c) && has_logical_addressing(c) && !c->settings->opengl;
}

const pass pass_plain_types = {
    {"plain-types", NULL, "takes explicit layouts off local, Private, Workgroup and descriptor variables"},
    .applies = applies,
    .run = make_types_plain,
};

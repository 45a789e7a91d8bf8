/* Drops the capabilities and extensions that nothing needs, then enforces --avoid.
 *
 *   Before:  OpCapability Geometry     After:  OpCapability Shader      (which Geometry implied)
 *            OpCapability MinLod
 *
 * Requires:   nothing.
 * Guarantees: the module has no capability that --avoid names, declared or implied.
 * Leaves:     capabilities whose every rule we do not know (see analysis/capabilities/required.h), and their
 * extensions. */
#ifndef SPVL_LOWER_CAPABILITIES_H
#define SPVL_LOWER_CAPABILITIES_H

#include "ir/outcome.h"
#include "target/settings.h"

ir_outcome lower_capabilities(ir_module *m, const pass_settings *settings);

#endif

/* Freezes the specialization constants that --spec-const names, and folds what is then constant.
 *
 *   Before:  %n = OpSpecConstant %uint 1  (SpecId 3)         After 3=16:  %n = OpConstant %uint 16
 *            %twice = OpSpecConstantOp %uint IAdd %n %n                   %twice = OpConstant %uint 32
 *
 * Requires:   nothing.
 * Guarantees: no named SpecId remains. One that the module lacks is ignored, as a driver ignores it.
 * Leaves:     an operation whose result is undefined, or is a float that devices may round differently. */
#ifndef SPVL_LOWER_SPEC_CONST_SPEC_CONST_H
#define SPVL_LOWER_SPEC_CONST_SPEC_CONST_H

#include "ir/outcome.h"
#include "target/settings.h"

ir_outcome lower_spec_const(ir_module *m, const pass_settings *settings);

#endif

/* Replaces SPV_NV_cooperative_vector with ordinary code. docs/cooperative-vectors.md is the manual.
 *
 *   Before:  %t = OpTypeCooperativeVectorNV %half %n     After:  %t = OpTypeArray %half %n
 *            %y = OpCooperativeVectorMatrixMulNV ...             a loop that makes four rows a turn
 *
 * Requires:   storage classes are resolved.
 * Guarantees: nothing of the extension remains, nor any replicated composite. Specialization constants stay
 *             specializable.
 * Leaves:     a module without the extension. In one that has SPV_EXT_long_vector too, the vector type and
 *             what that extension defines on it. */
#ifndef SPVL_LOWER_COOPVEC_COOPVEC_H
#define SPVL_LOWER_COOPVEC_COOPVEC_H

#include "ir/outcome.h"
#include "target/settings.h"

ir_outcome lower_coopvec(ir_module *m, const pass_settings *settings);

#endif

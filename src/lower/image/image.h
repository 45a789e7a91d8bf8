/* Replaces plain accesses through texel pointers with image reads and writes, and gives those their full
 * width.
 *
 *   Before:  %t = OpImageTexelPointer %var %xy %0     After:  %image = OpLoad %var
 *            %g = OpAccessChain %t %1                         %old = OpImageRead %image %xy
 *            OpStore %g %x                                    %new = OpCompositeInsert %x %old 1
 *                                                             OpImageWrite %image %xy %new
 *
 * Requires:   nothing.
 * Guarantees: only atomics use a texel pointer. In a shader every read and write has four channels and
 *             integer coordinates.
 * Leaves:     the reads and writes of kernels, whose depth images take a scalar. */
#ifndef SPVL_LOWER_IMAGE_IMAGE_H
#define SPVL_LOWER_IMAGE_IMAGE_H

#include "ir/outcome.h"
#include "target/settings.h"

ir_outcome lower_image(ir_module *m, const pass_settings *settings);

#endif

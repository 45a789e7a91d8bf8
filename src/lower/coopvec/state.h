/* What the coopvec pass keeps, beside the state of long_vector/lowering.h. */
#pragma once

#include "long_vector/quantity.h"

typedef struct coopvec_state {
    uint32_t alignment;       /* From --coopvec-align; 0 for what Vulkan requires. */
    bool sums_in_f16;         /* --coopvec-sums=f16 */
    bool is_format_version_2; /* --coopvec-matrix-format=2 */
    bool accumulates;         /* The module has an outer product or a sum. */
    bool may_truncate;        /* An entry point rounds toward zero. */
    enum { ROUNDING_UNDECIDED, ROUNDING_IN_SOFTWARE, ROUNDING_BY_DEVICE } rounding; /* To f16. */

    ir_inst *fused_store; /* For the next multiply to do: see fusion.c. */
    interner view_keys;   /* See view_pointer.c. */
    u32_vec view_variables;
    ir_id helper_flag; /* See transform/helper_invocations.h. */
} coopvec_state;

/* alignment.c. The alignment of an offset or stride operand: the least among the constants that reach it, and
 * otherwise what Vulkan requires or --coopvec-align says. */
uint32_t cv_operand_alignment(lowering *c, ir_id operand);
uint32_t cv_trusted_alignment(const lowering *c);
/* That operand's low 32 bits, with that alignment. */
quantity quantity_of_operand(lowering *c, ir_id operand);

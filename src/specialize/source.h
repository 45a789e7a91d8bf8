/* A verified module, indexed so that variants can be cut from it. Nothing changes it, so threads may share
 * it. */
#pragma once

#include "ir/ir.h"
#include "support/bitset.h"

typedef struct {
    const ir_module *m;  /* Each function has a current `cfg`. */
    uint32_t *positions; /* By id, for globals, functions and labels: grows in the order of the binary. */
    /* What each variant has, used or not: all but types, plain constants, annotations and functions that are
     * not exported. */
    ir_inst_vec roots;
    u32_vec root_positions;
    bitset may_fold; /* The labels of the blocks whose branch a variant may decide. */
    bitset pinned;   /* The merge blocks that keep their code even where nothing leads to them. */
} variant_source;

variant_source variant_source_make(ir_module *m);
/* Whether it is a global that is none of the roots. */
bool is_copied_on_demand(const ir_module *m, const ir_inst *global);

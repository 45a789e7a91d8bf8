/* Values of specialization constants, from text. */
#pragma once

#include "ir/ir.h"

/* The bits of a scalar of the type. Returns NULL, or what the text should have been. */
const char *spec_parse(ir_module *m, const ir_inst *type, const char *text, uint64_t *bits);

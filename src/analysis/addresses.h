/* Which pointer an integer is an address into. */
#pragma once

#include "ir/ir.h"

/* The one pointer that the integer comes from by adding offsets and clearing low bits, as code that aligns a
 * pointer does, or 0. It looks a fixed distance back, through local variables too. */
ir_id address_source(const ir_module *m, ir_id integer);

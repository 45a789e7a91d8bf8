/* Takes explicit layouts off the memory that may have none, and converts values at its loads and stores. */
#pragma once

#include "transform/pass.h"

/* Uses the context's marks, which must be empty. */
void make_types_plain(pass_context *c);

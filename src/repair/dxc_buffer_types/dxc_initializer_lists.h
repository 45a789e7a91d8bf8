#pragma once

#include "transform/pass.h"

/* Uses the context's marks, which must be empty. */
void repair_initializer_lists(pass_context *c);

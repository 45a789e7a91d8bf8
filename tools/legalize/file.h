/* One input, from its file to its output. */
#pragma once

#include "legalize/command.h"

#include <stdio.h>

/* Prints what --check finds to `out`, and all else to `err`. `output` is not used under --check. */
exit_status legalize_file(const command *c, const char *input, const char *output, FILE *out, FILE *err);

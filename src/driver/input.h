/* From the bytes of a file to the words of a module. */
#pragma once

#include "support/diag.h"
#include "support/map.h"

/* Takes a binary of either byte order, or assembly, and says what anything else is. `target` may be NULL.
 * The words are `bytes` themselves where those will do, and otherwise live in the arena. */
bool input_words(arena *a, diag *d, const char *target, const void *bytes, size_t size, word_span *module);

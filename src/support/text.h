/* Small questions about strings. */
#pragma once

#include "support/arena.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

bool starts_with(const char *text, const char *prefix);
/* A decimal number that ends at the character `last`. */
bool parse_u32(const char *text, char last, uint32_t *number);
/* A number with a decimal point, spelled for strtod, which follows the locale of the program that calls the
 * library. It is empty if `number` has the locale's own mark, such as a comma, where that is no point. */
const char *with_local_decimal_point(arena *a, const char *number);

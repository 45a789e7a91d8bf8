/* Small questions about strings. */
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

bool starts_with(const char *text, const char *prefix);
/* A decimal number that ends at the character `last`. */
bool parse_u32(const char *text, char last, uint32_t *number);

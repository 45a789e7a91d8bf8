/* Numbers in the values of options. */
#ifndef SPVL_SUPPORT_TEXT_H
#define SPVL_SUPPORT_TEXT_H

#include <stdbool.h>
#include <stdint.h>

/* A decimal number that ends at the character `last`. */
bool parse_u32(const char *text, char last, uint32_t *number);

#endif

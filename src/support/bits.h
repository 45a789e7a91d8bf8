/* Operations on the bits of an integer that C11 lacks. */
#pragma once

#include <stdint.h>

static inline uint32_t swap_bytes(uint32_t word)
{
    return word << 24 | (word & 0xFF00) << 8 | (word >> 8 & 0xFF00) | word >> 24;
}

static inline uint32_t count_set_bits(uint64_t value)
{
    uint32_t count = 0;
    for (; value; value &= value - 1)
        count++;
    return count;
}

/* As a mask, or 0 if there is none. */
static inline uint64_t lowest_set_bit(uint64_t value)
{
    return value & (0 - value);
}

static inline uint64_t round_up(uint64_t size, uint32_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

/* Damages a module one instruction at a time, so that the result still reaches the passes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* In the header's generator word. Each of its other bits stands for a flag: see pipeline.c. */
enum {
    RARE_FLAG_SHIFT = 16,
    RARE_FLAG_NUMBER = 63 << RARE_FLAG_SHIFT,
    HAS_RARE_FLAG = 1 << 22,
    IS_SPECIALIZED = 1 << 23
};

/* Changes the `size` bytes in place, to at most `capacity`, and returns their new size: 0 if they are no
 * module. Most results pass the verifier. The same seed gives the same result. */
size_t mutate_module(uint8_t *bytes, size_t size, size_t capacity, uint64_t seed);

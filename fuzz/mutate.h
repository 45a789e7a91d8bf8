/* Damages a module one instruction at a time, so that the result still reaches the passes. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Changes the `size` bytes in place, to at most `capacity`, and returns their new size: 0 if they are no
 * module. Most results pass the verifier. The same seed gives the same result. */
size_t mutate_module(uint8_t *bytes, size_t size, size_t capacity, uint64_t seed);

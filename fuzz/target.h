/* libFuzzer's interface, and what the targets that take a module share. */
#pragma once

#include <spv-legalize.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

/* Aborts with `what` unless it holds. */
void insist(bool holds, const char *what);
/* Prints the flag too if SPVL_FUZZ_FLAGS is set, to repeat a finding with spv-legalize. */
void set_option(spvl_options *options, const char *name, const char *value);
/* The result, or NULL if the input was refused as it should be: with a message, and not by our fault. */
spvl_result *checked(spvl_status status, spvl_result *result);
/* The same, of a call of spvl_legalize. */
spvl_result *legalize(const spvl_options *options, const void *bytes, size_t size);

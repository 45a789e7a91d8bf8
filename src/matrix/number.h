/* The number formats of matrices and of a multiply's input, for the coopvec pass and the host converter. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t code; /* SPIR-V's Component Type, which is VkComponentTypeKHR too. */
    char name[12];
    uint8_t size; /* In bytes. */
    bool is_float, is_signed;
    bool is_packed; /* Four to each component of the input vector. */
    /* Of floats alone. */
    uint8_t fraction_bits;
    uint16_t bias;
    uint32_t largest; /* The bits of the largest finite value. The next code is infinity, or in E4M3 NaN. */
} number_format;

enum { NUMBER_FORMAT_COUNT = 15 };

const number_format *number_format_at(uint32_t index);
/* NULL if there is none. */
const number_format *number_format_of(uint32_t code);

static inline bool number_is_fp8(const number_format *format)
{
    return format->is_float && format->size == 1;
}

/* Between floats of at most 32 bits, to nearest even. Overflow gives infinity, or NaN where there is none. */
uint32_t number_convert(const number_format *from, const number_format *to, uint32_t bits);

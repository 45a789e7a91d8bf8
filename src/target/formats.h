/* The formats of storage images, as GLSL and WebGPU know them. */
#pragma once

#include "ir/ir.h"

typedef enum { TEXELS_FLOAT, TEXELS_SIGNED, TEXELS_UNSIGNED } texel_class;

/* What every WebGPU device can do with a storage texture of the format. */
typedef enum { STORAGE_OPTIONAL, STORAGE_READ_OR_WRITE, STORAGE_READ_AND_WRITE } storage_support;

typedef struct {
    SpvImageFormat format;
    const char *glsl_name, *webgpu_name; /* The second is NULL where WebGPU has none. */
    texel_class texels;
    storage_support support;
} texel_format;

/* NULL for Unknown, and for a name that GLSL lacks. */
const texel_format *texel_format_of(SpvImageFormat format);
const texel_format *texel_format_named(const char *glsl_name);

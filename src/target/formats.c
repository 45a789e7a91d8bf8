#include "target/formats.h"

static const texel_format formats[] = {
    {SpvImageFormatRgba32f, "rgba32f", "rgba32float", TEXELS_FLOAT, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRgba32i, "rgba32i", "rgba32sint", TEXELS_SIGNED, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRgba32ui, "rgba32ui", "rgba32uint", TEXELS_UNSIGNED, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRgba16f, "rgba16f", "rgba16float", TEXELS_FLOAT, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRgba16, "rgba16", "rgba16unorm", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatRgba16Snorm, "rgba16_snorm", "rgba16snorm", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatRgba16i, "rgba16i", "rgba16sint", TEXELS_SIGNED, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRgba16ui, "rgba16ui", "rgba16uint", TEXELS_UNSIGNED, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRgba8, "rgba8", "rgba8unorm", TEXELS_FLOAT, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRgba8Snorm, "rgba8_snorm", "rgba8snorm", TEXELS_FLOAT, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRgba8i, "rgba8i", "rgba8sint", TEXELS_SIGNED, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRgba8ui, "rgba8ui", "rgba8uint", TEXELS_UNSIGNED, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRg32f, "rg32f", "rg32float", TEXELS_FLOAT, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRg32i, "rg32i", "rg32sint", TEXELS_SIGNED, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRg32ui, "rg32ui", "rg32uint", TEXELS_UNSIGNED, STORAGE_READ_OR_WRITE},
    {SpvImageFormatRg16f, "rg16f", "rg16float", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatRg16, "rg16", "rg16unorm", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatRg16Snorm, "rg16_snorm", "rg16snorm", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatRg16i, "rg16i", "rg16sint", TEXELS_SIGNED, STORAGE_OPTIONAL},
    {SpvImageFormatRg16ui, "rg16ui", "rg16uint", TEXELS_UNSIGNED, STORAGE_OPTIONAL},
    {SpvImageFormatRg8, "rg8", "rg8unorm", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatRg8Snorm, "rg8_snorm", "rg8snorm", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatRg8i, "rg8i", "rg8sint", TEXELS_SIGNED, STORAGE_OPTIONAL},
    {SpvImageFormatRg8ui, "rg8ui", "rg8uint", TEXELS_UNSIGNED, STORAGE_OPTIONAL},
    {SpvImageFormatR32f, "r32f", "r32float", TEXELS_FLOAT, STORAGE_READ_AND_WRITE},
    {SpvImageFormatR32i, "r32i", "r32sint", TEXELS_SIGNED, STORAGE_READ_AND_WRITE},
    {SpvImageFormatR32ui, "r32ui", "r32uint", TEXELS_UNSIGNED, STORAGE_READ_AND_WRITE},
    {SpvImageFormatR16f, "r16f", "r16float", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatR16, "r16", "r16unorm", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatR16Snorm, "r16_snorm", "r16snorm", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatR16i, "r16i", "r16sint", TEXELS_SIGNED, STORAGE_OPTIONAL},
    {SpvImageFormatR16ui, "r16ui", "r16uint", TEXELS_UNSIGNED, STORAGE_OPTIONAL},
    {SpvImageFormatR8, "r8", "r8unorm", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatR8Snorm, "r8_snorm", "r8snorm", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatR8i, "r8i", "r8sint", TEXELS_SIGNED, STORAGE_OPTIONAL},
    {SpvImageFormatR8ui, "r8ui", "r8uint", TEXELS_UNSIGNED, STORAGE_OPTIONAL},
    {SpvImageFormatR11fG11fB10f, "r11f_g11f_b10f", "rg11b10ufloat", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatRgb10A2, "rgb10_a2", "rgb10a2unorm", TEXELS_FLOAT, STORAGE_OPTIONAL},
    {SpvImageFormatRgb10a2ui, "rgb10_a2ui", "rgb10a2uint", TEXELS_UNSIGNED, STORAGE_OPTIONAL},
    {SpvImageFormatR64i, "r64i", NULL, TEXELS_SIGNED, STORAGE_OPTIONAL},
    {SpvImageFormatR64ui, "r64ui", NULL, TEXELS_UNSIGNED, STORAGE_OPTIONAL},
};

const texel_format *texel_format_of(SpvImageFormat format)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (formats[i].format == format)
            return &formats[i];
    return NULL;
}

const texel_format *texel_format_named(const char *glsl_name)
{
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (strcmp(formats[i].glsl_name, glsl_name) == 0)
            return &formats[i];
    return NULL;
}

/* The layer's settings, from VK_EXT_layer_settings and the environment, and its log. */
#pragma once

#include "platform/compiler.h"

#include <stdbool.h>
#include <stdio.h>
#include <vulkan/vulkan_core.h>

typedef struct {
    enum { SUMS_AUTO, SUMS_F32, SUMS_F16 } sums;
    bool force;
    bool is_format_version_2; /* Of the optimal layouts. */
    FILE *log;                /* May be NULL. */
    char *dump_folder;        /* Empty for none. */
} layer_settings;

/* A wrong value is reported, and is VK_ERROR_INITIALIZATION_FAILED. Call settings_free in any case. */
VkResult settings_read(const VkInstanceCreateInfo *info, layer_settings *settings);
void settings_free(layer_settings *settings);

/* One line. A note goes only to the log, and an error to standard error too. */
PRINTF_LIKE(2, 3) void log_note(const layer_settings *settings, const char *format, ...);
PRINTF_LIKE(2, 3) void log_error(const layer_settings *settings, const char *format, ...);

#include "settings.h"

#include "copies.h"
#include "layer.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

static void write_line(FILE *file, const char *kind, const char *format, va_list arguments)
{
    char line[2048];
    vsnprintf(line, sizeof line, format, arguments);
    for (char *at = line; *at; at++) /* Names in a module may hold any bytes. */
        if (iscntrl((unsigned char)*at))
            *at = '?';
    fprintf(file, LAYER_NAME ": %s%s\n", kind, line);
    fflush(file);
}

void log_note(const layer_settings *settings, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (settings->log)
        write_line(settings->log, "", format, arguments);
    va_end(arguments);
}

void log_error(const layer_settings *settings, const char *format, ...)
{
    FILE *files[] = {stderr, settings->log == stderr ? NULL : settings->log};
    for (size_t i = 0; i < COUNT_OF(files) && files[i]; i++) {
        va_list arguments;
        va_start(arguments, format);
        write_line(files[i], "error: ", format, arguments);
        va_end(arguments);
    }
}

static const char *text_of(const VkLayerSettingEXT *setting)
{
    if (setting->type == VK_LAYER_SETTING_TYPE_BOOL32_EXT)
        return *(const VkBool32 *)setting->pValues ? "true" : "false";
    return setting->type == VK_LAYER_SETTING_TYPE_STRING_EXT ? *(const char *const *)setting->pValues
                                                             : "a number";
}

/* The environment has the last word, as it has for Khronos's layers. NULL if neither sets it. */
static const char *value_of(const VkInstanceCreateInfo *info, const char *name, const char *variable)
{
    const char *value = getenv(variable);
    if (value && *value)
        return value;
    const VkStructureType type = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT;
    for (const VkLayerSettingsCreateInfoEXT *list = chain_find(info->pNext, type); list;
         list = chain_find(list->pNext, type)) {
        for (uint32_t i = 0; i < list->settingCount; i++) {
            const VkLayerSettingEXT *setting = &list->pSettings[i];
            if (setting->valueCount && strcmp(setting->pLayerName, LAYER_NAME) == 0 &&
                strcmp(setting->pSettingName, name) == 0)
                return text_of(setting);
        }
    }
    return NULL;
}

/* 0 for no value, and -1 for none of the choices. */
static int choice_of(const char *value, const char *const *choices, int count)
{
    for (int i = 0; i < count; i++)
        if (!value || strcmp(value, choices[i]) == 0)
            return i;
    return -1;
}

VkResult settings_read(const VkInstanceCreateInfo *info, layer_settings *settings)
{
    const char *sums = value_of(info, "sums", "VK_SPVL_COOPERATIVE_VECTOR_SUMS");
    const char *force = value_of(info, "force", "VK_SPVL_COOPERATIVE_VECTOR_FORCE");
    const char *log = value_of(info, "log", "VK_SPVL_COOPERATIVE_VECTOR_LOG");
    const char *folder = value_of(info, "dump_folder", "VK_SPVL_COOPERATIVE_VECTOR_DUMP_FOLDER");
    int sums_choice = choice_of(sums, (const char *const[]){"auto", "f32", "f16"}, 3);
    int force_choice = choice_of(force, (const char *const[]){"false", "true", "0", "1"}, 4);

    *settings = (layer_settings){.sums = sums_choice, .force = force_choice % 2};
    if (sums_choice < 0)
        log_error(settings, "the setting 'sums' is '%s', but must be auto, f32 or f16", sums);
    else if (force_choice < 0)
        log_error(settings, "the setting 'force' is '%s', but must be true, false, 1 or 0", force);
    else if (log && *log && !(settings->log = strcmp(log, "stderr") == 0 ? stderr : fopen(log, "a")))
        log_error(settings, "cannot open the log %s: %s", log, strerror(errno));
    else if (folder && *folder && !(settings->dump_folder = strdup(folder)))
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    else
        return VK_SUCCESS;
    return VK_ERROR_INITIALIZATION_FAILED;
}

void settings_free(layer_settings *settings)
{
    if (settings->log && settings->log != stderr)
        fclose(settings->log);
    free(settings->dump_folder);
}

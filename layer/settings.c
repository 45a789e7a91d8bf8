#include "settings.h"

#include "copies.h"
#include "layer.h"
#include "platform/files.h"
#include "platform/process.h"

#include <ctype.h>
#include <inttypes.h>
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

typedef struct {
    char digits[sizeof "-2147483648"];
} number_text;

static const char *text_of(const VkLayerSettingEXT *setting, number_text *number)
{
    switch (setting->type) {
    case VK_LAYER_SETTING_TYPE_STRING_EXT:
        return *(const char *const *)setting->pValues;
    case VK_LAYER_SETTING_TYPE_BOOL32_EXT:
        return *(const VkBool32 *)setting->pValues ? "true" : "false";
    case VK_LAYER_SETTING_TYPE_INT32_EXT:
    case VK_LAYER_SETTING_TYPE_UINT32_EXT:
        snprintf(number->digits, sizeof number->digits, "%" PRId32, *(const int32_t *)setting->pValues);
        return number->digits;
    default:
        return "a float or a 64-bit integer";
    }
}

/* NULL if the application does not set it. */
static const VkLayerSettingEXT *applications_setting(const VkInstanceCreateInfo *info, const char *name)
{
    const VkStructureType type = VK_STRUCTURE_TYPE_LAYER_SETTINGS_CREATE_INFO_EXT;
    for (const VkLayerSettingsCreateInfoEXT *list = chain_find(info->pNext, type); list;
         list = chain_find(list->pNext, type)) {
        for (uint32_t i = 0; i < list->settingCount; i++) {
            const VkLayerSettingEXT *setting = &list->pSettings[i];
            if (setting->valueCount && strcmp(setting->pLayerName, LAYER_NAME) == 0 &&
                strcmp(setting->pSettingName, name) == 0)
                return setting;
        }
    }
    return NULL;
}

/* The environment has the last word, as it has for Khronos's layers. From malloc, and empty if neither sets
 * it. NULL if memory has run out. */
static char *value_of(const VkInstanceCreateInfo *info, const char *name, const char *variable)
{
    char *value = environment_value(variable);
    if (value && *value)
        return value;
    free(value);
    const VkLayerSettingEXT *setting = applications_setting(info, name);
    number_text number;
    const char *given = setting ? text_of(setting, &number) : "";
    size_t size = strlen(given) + 1;
    value = malloc(size);
    return value ? memcpy(value, given, size) : NULL;
}

/* 0 for no value, and -1 for none of the choices. */
static int choice_of(const char *value, const char *const *choices, int count)
{
    for (int i = 0; i < count; i++)
        if (!*value || strcmp(value, choices[i]) == 0)
            return i;
    return -1;
}

static bool open_log(layer_settings *settings, const char *path)
{
    if (strcmp(path, "stderr") == 0) {
        settings->log = stderr;
        return true;
    }
    int error = open_stream(path, "a", &settings->log);
    if (error)
        log_error(settings, "cannot open the log %s: %s", path, error_text(error));
    return !error;
}

static bool take_values(layer_settings *settings, const char *sums, const char *force, const char *format,
                        const char *log)
{
    int sums_choice = choice_of(sums, (const char *const[]){"auto", "f32", "f16"}, 3);
    int force_choice = choice_of(force, (const char *const[]){"false", "true", "0", "1"}, 4);
    int format_choice = choice_of(format, (const char *const[]){"1", "2"}, 2);
    settings->sums = sums_choice;
    settings->is_format_version_2 = format_choice == 1;
    settings->force = force_choice % 2;
    if (sums_choice < 0)
        log_error(settings, "the setting 'sums' is '%s', but must be auto, f32 or f16", sums);
    else if (force_choice < 0)
        log_error(settings, "the setting 'force' is '%s', but must be true, false, 1 or 0", force);
    else if (format_choice < 0)
        log_error(settings, "the setting 'matrix_format' is '%s', but must be 1 or 2", format);
    else
        return !*log || open_log(settings, log);
    return false;
}

VkResult settings_read(const VkInstanceCreateInfo *info, layer_settings *settings)
{
    char *sums = value_of(info, "sums", "VK_SPVL_COOPERATIVE_VECTOR_SUMS");
    char *force = value_of(info, "force", "VK_SPVL_COOPERATIVE_VECTOR_FORCE");
    char *format = value_of(info, "matrix_format", "VK_SPVL_COOPERATIVE_VECTOR_MATRIX_FORMAT");
    char *log = value_of(info, "log", "VK_SPVL_COOPERATIVE_VECTOR_LOG");
    *settings = (layer_settings){.dump_folder =
                                     value_of(info, "dump_folder", "VK_SPVL_COOPERATIVE_VECTOR_DUMP_FOLDER")};
    VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
    if (sums && force && format && log && settings->dump_folder)
        result =
            take_values(settings, sums, force, format, log) ? VK_SUCCESS : VK_ERROR_INITIALIZATION_FAILED;
    free(sums);
    free(force);
    free(format);
    free(log);
    return result;
}

void settings_free(layer_settings *settings)
{
    if (settings->log && settings->log != stderr)
        fclose(settings->log);
    free(settings->dump_folder);
}

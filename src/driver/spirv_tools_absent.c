/* Takes the place of spirv_tools.c in a library that is built without SPIRV-Tools. */
#include "driver/spirv_tools.h"

#include <string.h>

static bool refuse(diag *d, const char *work)
{
    return diag_error(d, DIAG_ARGUMENT, "this build of spv-legalize has no SPIRV-Tools, and so cannot %s",
                      work);
}

const char *spirv_tools_version(void)
{
    return "none";
}

bool spirv_tools_can_validate(diag *d)
{
    refuse(d, "validate");
    return diag_hint(d, "set the option skip-validation");
}

bool spirv_tools_knows_target(const char *target)
{
    static const char *const targets[] = {
        "vulkan1.0",
        "vulkan1.1",
        "vulkan1.1spv1.4",
        "vulkan1.2",
        "vulkan1.3",
        "vulkan1.4",
        "spv1.0",
        "spv1.1",
        "spv1.2",
        "spv1.3",
        "spv1.4",
        "spv1.5",
        "spv1.6",
        "opencl1.2",
        "opencl2.0",
        "opencl2.1",
        "opencl2.2",
        "opencl1.2embedded",
        "opencl2.0embedded",
        "opencl2.1embedded",
        "opencl2.2embedded",
        "opengl4.0",
        "opengl4.1",
        "opengl4.2",
        "opengl4.3",
        "opengl4.5",
    };
    for (size_t i = 0; i < COUNT_OF(targets); i++)
        if (strcmp(target, targets[i]) == 0)
            return true;
    return false;
}

validator_fault spirv_tools_validate(arena *a, const char *target, const validator_settings *settings,
                                     word_span module, bool with_names)
{
    (void)a, (void)target, (void)settings, (void)module, (void)with_names;
    return (validator_fault){"there is no validator", 0};
}

bool spirv_tools_assemble(arena *a, diag *d, const char *target, const char *text, size_t size,
                          word_span *module)
{
    (void)a, (void)target, (void)text, (void)size, (void)module;
    return refuse(d, "read assembly");
}

const char *spirv_tools_disassemble(arena *a, diag *d, word_span module)
{
    (void)a, (void)module;
    refuse(d, "write assembly");
    return NULL;
}

/* --spirv-version. Raising comes early, so that the repairs apply the newer rules. Lowering comes late, once
 * no pass can emit a newer form. */
#include "lower/spirv_version/version.h"

static bool parse_version(const char *value, uint32_t *version)
{
    uint32_t minor = 0;
    bool is_known = starts_with(value, "1.") && parse_u32(value + 2, 0, &minor) && minor <= 6;
    *version = SPIRV_VERSION(1, minor);
    return is_known;
}

static const char *check_version(const char *value)
{
    uint32_t version;
    return parse_version(value, &version) ? NULL : "a version from 1.0 to 1.6";
}

static const pass_option flag = {
    {"spirv-version", "1.N", "write this version, older or newer than the input's"},
    check_version,
    .role = OPTION_RUNS_IN_PLACE};

uint32_t wanted_version(const pass_context *c)
{
    const given_option *given = pass_given(c, &flag);
    uint32_t version = c->m->version;
    if (given)
        parse_version(given->value, &version);
    else if (c->settings->is_webgpu && version > WEBGPU_SPIRV_VERSION)
        version = WEBGPU_SPIRV_VERSION;
    return version;
}

const pass pass_spirv_version = {
    {"spirv-version", NULL, "writes the version of SPIR-V that --spirv-version names"},
    PASS_OPTIONS(&flag),
    .members = (const pass *const[]){&pass_raise_version, &pass_lower_version, NULL},
};

#include "device_setup.h"

#include "abilities.h"

#include <string.h>

typedef struct {
    layer_device *device;
    copies *c;
    abilities a;
    VkDeviceCreateInfo *info;
    const char **extensions; /* The info's, with room for more. */
} setup;

static uint32_t index_of_extension(const VkDeviceCreateInfo *info, const char *name)
{
    uint32_t i = 0;
    while (i < info->enabledExtensionCount && strcmp(info->ppEnabledExtensionNames[i], name) != 0)
        i++;
    return i;
}

static bool enables_extension(const VkDeviceCreateInfo *info, const char *name)
{
    return index_of_extension(info, name) < info->enabledExtensionCount;
}

static void add_extension(setup *s, const char *name, uint32_t core_version)
{
    if (name && !(core_version && s->a.api_version >= core_version) && !enables_extension(s->info, name))
        s->extensions[s->info->enabledExtensionCount++] = name;
}

static void hide_own_extensions(setup *s)
{
    for (size_t i = 0; i < OWN_EXTENSION_COUNT; i++) {
        const own_extension *extension = &own_extensions[i];
        if (!(s->a.offered & extension->bit))
            continue;
        chain_remove(s->c, s->info, extension->features_type);
        while (enables_extension(s->info, extension->properties.extensionName)) {
            uint32_t index = index_of_extension(s->info, extension->properties.extensionName);
            s->extensions[index] = s->extensions[--s->info->enabledExtensionCount];
        }
    }
}

/* Where the request says whether the feature is enabled. Vulkan allows only one such place, so a new
 * structure is the last resort. NULL if it cannot be changed. */
static VkBool32 *switch_for(setup *s, const feature *f)
{
    VkDeviceCreateInfo *info = s->info;
    const feature_place *place =
        f->gathered.offset && chain_find(info->pNext, f->gathered.type) ? &f->gathered : &f->own;
    char *structure;
    if (chain_find(info->pNext, place->type)) {
        structure = chain_edit(s->c, info, place->type);
    } else if (place->type == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FEATURES_2) {
        structure = COPY_OF(s->c, info->pEnabledFeatures, 1);
        info->pEnabledFeatures = (VkPhysicalDeviceFeatures *)structure;
        return structure
                   ? (VkBool32 *)(structure + place->offset - offsetof(VkPhysicalDeviceFeatures2, features))
                   : NULL;
    } else if ((structure = copy_of(s->c, NULL, 1, structure_size(place->type)))) {
        *(VkBaseInStructure *)structure = (VkBaseInStructure){place->type, info->pNext};
        info->pNext = structure;
    }
    return structure ? (VkBool32 *)(structure + place->offset) : NULL;
}

static void set_option(setup *s, size_t first_options, const char *name, const char *value)
{
    for (size_t i = first_options; i < COUNT_OF(s->device->options); i++)
        s->c->is_out_of_memory |= spvl_options_set(s->device->options[i], name, value) != SPVL_OK;
}

static bool is_worth_using(const abilities *a, feature_name name)
{
    if (name == DOT_PRODUCT)
        return a->has_fast_dot_product;
    if (name == ATOMIC_FLOAT16) /* Its extension needs the other's. */
        return a->has[ATOMIC_FLOAT16] && a->has[ATOMIC_FLOAT32];
    return a->has[name] && features[name].capability;
}

/* Applications enable few of these, since the extension itself does not ask for them. */
static void enable_features(setup *s)
{
    for (feature_name name = 0; name < FEATURE_COUNT; name++) {
        const feature *f = &features[name];
        VkBool32 *is_enabled = is_worth_using(&s->a, name) ? switch_for(s, f) : NULL;
        if (!is_enabled)
            continue;
        *is_enabled = VK_TRUE;
        add_extension(s, f->extension, f->core_version);
        set_option(s, 0, "allow", f->capability);
        log_note(&s->device->instance->settings, "enabling %s", f->capability);
    }
    if (s->a.has_f16_controls) {
        add_extension(s, VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME, VK_API_VERSION_1_2);
        set_option(s, 0, "allow", "RoundingModeRTE,DenormPreserve");
    }
    s->device->subgroup_stages = s->a.subgroup_stages;
    set_option(s, 1, "allow", "GroupNonUniformArithmetic");
}

static void choose_options(setup *s)
{
    const layer_settings *settings = &s->device->instance->settings;
    set_option(s, 0, "skip-validation", NULL);
    /* A driver needs none of these, and they would double the layer's time. */
    set_option(s, 0, "skip", "vector-element,simplify,dce,merge-blocks,capabilities");
    if (s->a.offered & LONG_VECTOR)
        set_option(s, 0, "avoid", "LongVectorEXT");
    if (s->a.offered & REPLICATED_COMPOSITES)
        set_option(s, 0, "avoid", "ReplicatedCompositesEXT");
    /* A CPU has no packed halves. */
    bool sums_in_f16 = settings->sums == SUMS_AUTO ? !s->a.is_cpu : settings->sums == SUMS_F16;
    set_option(s, 0, "coopvec-sums", sums_in_f16 ? "f16" : "f32");
    log_note(settings, "sums are in %s", sums_in_f16 ? "f16" : "f32");
    const char *matrix_format = settings->is_format_version_2 ? "2" : "1";
    set_option(s, 0, "coopvec-matrix-format", matrix_format);
    log_note(settings, "optimal layouts are matrix format %s", matrix_format);
}

VkResult set_up_device(layer_device *device, VkPhysicalDevice physical, copies *c, VkDeviceCreateInfo *info)
{
    setup s = {device, c, abilities_of(device->instance, physical, c), info, NULL};
    unsigned enabled = 0;
    for (size_t i = 0; i < OWN_EXTENSION_COUNT; i++) {
        const char *name = own_extensions[i].properties.extensionName;
        if (!enables_extension(info, name))
            continue;
        if (s.a.offered & own_extensions[i].bit) {
            enabled |= own_extensions[i].bit;
            log_note(&device->instance->settings, "providing %s", name);
        } else if (!c->is_out_of_memory && !driver_has_extension(&s.a, name)) {
            return VK_ERROR_EXTENSION_NOT_PRESENT; /* The loader knows only what the manifest lists. */
        }
    }
    if (!enabled)
        return c->is_out_of_memory ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;

    device->provided = enabled | (s.a.offered & ~(unsigned)COOPERATIVE_VECTOR);
    for (size_t i = 0; i < COUNT_OF(device->options); i++)
        c->is_out_of_memory |= !(device->options[i] = spvl_options_create());
    s.extensions = copy_of(c, NULL, info->enabledExtensionCount + FEATURE_COUNT + 1, sizeof(const char *));
    if (c->is_out_of_memory || !s.extensions)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    memcpy(s.extensions, info->ppEnabledExtensionNames, info->enabledExtensionCount * sizeof(const char *));
    info->ppEnabledExtensionNames = s.extensions;
    hide_own_extensions(&s);
    choose_options(&s);
    if (enabled & COOPERATIVE_VECTOR)
        enable_features(&s);
    return c->is_out_of_memory ? VK_ERROR_OUT_OF_HOST_MEMORY : VK_SUCCESS;
}

/* What the device below the layer can do, and so what the layer offers on it. */
#pragma once

#include "copies.h"
#include "layer.h"

/* The features that lowered code may use. */
typedef enum {
    MEMORY_MODEL,
    DEVICE_SCOPE,
    FLOAT16,
    INT8,
    INT16,
    INT64,
    STORAGE_16_BIT,
    STORAGE_8_BIT,
    DOT_PRODUCT,
    ATOMIC_FLOAT32,
    ATOMIC_FLOAT16,
    DEVICE_ADDRESS,
    SCALAR_LAYOUT,
    FEATURE_COUNT,
} feature_name;

typedef struct {
    VkStructureType type;
    size_t offset;
} feature_place;

typedef struct {
    const char *capability; /* For the option "allow". NULL if the layer only asks whether it is there. */
    const char *extension;  /* NULL if Vulkan 1.1 has it. */
    uint32_t core_version;  /* From which it needs no extension; 0 for none. */
    feature_place own;
    feature_place gathered; /* In VkPhysicalDeviceVulkan12Features or its like, if it is there too. */
} feature;

extern const feature features[FEATURE_COUNT];

typedef struct {
    extension_bit bit;
    VkExtensionProperties properties;
    VkStructureType features_type;
} own_extension;

enum { OWN_EXTENSION_COUNT = 3 };
extern const own_extension own_extensions[OWN_EXTENSION_COUNT];

typedef struct {
    VkExtensionProperties *extensions; /* The driver's. */
    uint32_t extension_count;
    uint32_t api_version; /* The older of the device's and the application's. */
    bool has[FEATURE_COUNT];
    bool is_cpu, has_fast_dot_product, has_f16_controls;
    VkShaderStageFlags stages, subgroup_stages;
    unsigned offered; /* Each extension_bit that the layer provides there. */
} abilities;

/* Offers nothing if memory runs out. */
abilities abilities_of(const layer_instance *instance, VkPhysicalDevice physical, copies *c);
bool driver_has_extension(const abilities *a, const char *name);

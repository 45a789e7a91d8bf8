/* Plays the loader above the layer and a driver below it, for the extensions that lavapipe lacks. The driver
 * compiles nothing: it notes what code reaches it, and derives identifiers and keys from a hash of that. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan.h>

#define TYPE(name) .sType = VK_STRUCTURE_TYPE_##name

typedef struct {
    uint64_t hash;
    bool has_cooperative_vectors;
    bool stores; /* The layer's stand-in for a module does not. */
} mock_shader;

typedef struct {
    bool has_extension; /* VK_NV_cooperative_vector. The test sets this, and the driver the rest. */

    bool was_asked_for_extension, was_asked_for_features;
    uint32_t stage_count, lowered_stage_count, module_count;
    mock_shader last_stage;
    VkDeferredOperationKHR operation;
} mock_state;

enum { MOCK_GLOBAL_KEY = 77, MOCK_COMBINATIONS = 1 };

extern mock_state mock;

/* What an application has. */
typedef struct {
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    PFN_vkGetInstanceProcAddr instance_command;
    PFN_vkGetDeviceProcAddr device_command;
} mock_client;

#define ON_INSTANCE(client, name) ((PFN_##name)(client).instance_command((client).instance, #name))
#define ON_DEVICE(client, name) ((PFN_##name)(client).device_command((client).device, #name))

/* Makes a device with VK_NV_cooperative_vector, through the layer in the library at `path`. */
mock_client mock_open(const char *path, const char *setting, const char *value);
void mock_close(mock_client client);

mock_shader mock_read(const VkShaderModuleCreateInfo *info);
/* The driver's own function, or NULL. */
PFN_vkVoidFunction mock_command(const char *name);

/* The layer's place in the loader's chains: instances and devices come and go, and commands are looked up. */
#include "command_buffers.h"
#include "device_setup.h"
#include "lowering.h"
#include "platform/compiler.h"

#include <stdlib.h>
#include <string.h>

static handle_map instances = {.lock = MUTEX_INITIALIZER};
static handle_map devices = {.lock = MUTEX_INITIALIZER};

/* The loader starts each dispatchable object with a pointer that its children share. */
static uint64_t dispatch_key(const void *dispatchable)
{
    return POINTER_KEY(*(void *const *)dispatchable);
}

layer_instance *instance_of(const void *dispatchable)
{
    return handles_find(&instances, dispatch_key(dispatchable));
}

layer_device *device_of(const void *dispatchable)
{
    return handles_find(&devices, dispatch_key(dispatchable));
}

/* The loader's structure that says what is below us. Each layer must advance it, constant or not. */
static void *find_link(const void *chain, VkStructureType type)
{
    const VkLayerDeviceCreateInfo *link = chain_find(chain, type); /* The instance's starts alike. */
    while (link && link->function != VK_LAYER_LINK_INFO)
        link = chain_find(link->pNext, type);
    return (void *)link;
}

/* A command that an extension brought into the core may be there under either name. */
#define FIND_NEXT(name)                                                                                      \
    self->next.name = (PFN_vk##name)self->next_proc_addr(self->handle, "vk" #name);                          \
    if (!self->next.name)                                                                                    \
        self->next.name = (PFN_vk##name)self->next_proc_addr(self->handle, "vk" #name "KHR");

static VkResult create_instance_below(layer_instance *self, const VkInstanceCreateInfo *given,
                                      const VkAllocationCallbacks *allocator)
{
    VkLayerInstanceCreateInfo *link = find_link(given->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    self->next_proc_addr = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    self->next_physical_proc_addr = link->u.pLayerInfo->pfnNextGetPhysicalDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    /* The layer's own questions about a device need Vulkan 1.1. */
    VkInstanceCreateInfo info = *given;
    VkApplicationInfo application = {.sType = VK_STRUCTURE_TYPE_APPLICATION_INFO};
    if (info.pApplicationInfo)
        application = *info.pApplicationInfo;
    if (application.apiVersion < VK_API_VERSION_1_1)
        application.apiVersion = VK_API_VERSION_1_1;
    self->api_version = application.apiVersion;
    info.pApplicationInfo = &application;
    return ((PFN_vkCreateInstance)self->next_proc_addr(NULL, "vkCreateInstance"))(&info, allocator,
                                                                                  &self->handle);
}

static void free_instance(layer_instance *self)
{
    settings_free(&self->settings);
    free(self);
}

static VKAPI_ATTR VkResult VKAPI_CALL layer_CreateInstance(const VkInstanceCreateInfo *info,
                                                           const VkAllocationCallbacks *allocator,
                                                           VkInstance *instance)
{
    layer_instance *self = calloc(1, sizeof *self);
    if (!self)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    self->handle = *instance; /* The loader's terminator expects to find its own object there. */
    VkResult result = settings_read(info, &self->settings);
    if (result == VK_SUCCESS)
        result = create_instance_below(self, info, allocator);
    if (result != VK_SUCCESS) {
        free_instance(self);
        return result;
    }
    INSTANCE_COMMANDS(FIND_NEXT, FIND_NEXT)
    if (!handles_add(&instances, dispatch_key(self->handle), self)) {
        self->next.DestroyInstance(self->handle, allocator);
        free_instance(self);
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    }
    *instance = self->handle;
    return VK_SUCCESS;
}

void layer_DestroyInstance(VkInstance instance, const VkAllocationCallbacks *allocator)
{
    layer_instance *self = instance ? handles_remove(&instances, dispatch_key(instance)) : NULL;
    if (!self)
        return;
    self->next.DestroyInstance(instance, allocator);
    free_instance(self);
}

enum { MOST_CACHED_BYTES = 64 << 20 };

static void free_device(layer_device *self)
{
    for (size_t i = 0; i < COUNT_OF(self->options); i++)
        spvl_options_destroy(self->options[i]);
    mutex_destroy(&self->lock);
    mutex_destroy(&self->modules.lock);
    mutex_destroy(&self->command_buffers.lock);
    shader_cache_destroy(&self->lowered);
    free(self);
}

VkResult layer_CreateDevice(VkPhysicalDevice physical, const VkDeviceCreateInfo *given,
                            const VkAllocationCallbacks *allocator, VkDevice *device)
{
    layer_device *self = calloc(1, sizeof *self);
    if (!self)
        return VK_ERROR_OUT_OF_HOST_MEMORY;
    mutex_init(&self->lock);
    mutex_init(&self->modules.lock);
    mutex_init(&self->command_buffers.lock);
    shader_cache_init(&self->lowered, MOST_CACHED_BYTES);
    self->instance = instance_of(physical);
    VkLayerDeviceCreateInfo *link = find_link(given->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    self->next_proc_addr = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;

    copies c = {0};
    VkDeviceCreateInfo info = *given;
    VkResult result = set_up_device(self, physical, &c, &info);
    if (result == VK_SUCCESS)
        result = self->instance->next.CreateDevice(physical, &info, allocator, device);
    copies_free(&c);
    if (result != VK_SUCCESS) {
        free_device(self);
        return result;
    }
    self->handle = *device;
    DEVICE_COMMANDS(FIND_NEXT, FIND_NEXT)
    if (handles_add(&devices, dispatch_key(*device), self))
        return VK_SUCCESS;
    self->next.DestroyDevice(*device, allocator);
    free_device(self);
    return VK_ERROR_OUT_OF_HOST_MEMORY;
}

void layer_DestroyDevice(VkDevice device, const VkAllocationCallbacks *allocator)
{
    layer_device *self = device ? handles_remove(&devices, dispatch_key(device)) : NULL;
    if (!self)
        return;
    forget_command_buffers(self);
    forget_modules(self);

    if (self->converter)
        self->next.DestroyPipeline(device, self->converter, NULL);
    if (self->converter_layout)
        self->next.DestroyPipelineLayout(device, self->converter_layout, NULL);
    self->next.DestroyDevice(device, allocator);
    free_device(self);
}

typedef struct {
    const char *name;
    PFN_vkVoidFunction function;
} command;

#define OWN_COMMAND(name) {"vk" #name, (PFN_vkVoidFunction)layer_##name},

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_GetInstanceProcAddr(VkInstance instance,
                                                                          const char *name);
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_GetDeviceProcAddr(VkDevice device, const char *name);

static const command instance_commands[] = {OWN_COMMAND(GetInstanceProcAddr) OWN_COMMAND(CreateInstance)
                                                INSTANCE_COMMANDS(NO_COMMAND, OWN_COMMAND)};
static const command device_commands[] = {OWN_COMMAND(GetDeviceProcAddr) OWN_COMMAND(DestroyDevice)};
static const command shader_commands[] = {SHADER_COMMANDS(OWN_COMMAND)};
static const command conversion_commands[] = {CONVERSION_COMMANDS(OWN_COMMAND)};

static PFN_vkVoidFunction find_command(const command *commands, size_t count, const char *name)
{
    for (size_t i = 0; i < count; i++) {
        size_t length = strlen(commands[i].name);
        if (strncmp(name, commands[i].name, length) == 0 &&
            (!name[length] || strcmp(name + length, "KHR") == 0))
            return commands[i].function;
    }
    return NULL;
}

#define FIND_COMMAND(commands, name) find_command((commands), COUNT_OF(commands), (name))

static bool is_of_the_extension(const char *name)
{
    return strstr(name, "CooperativeVector") != NULL;
}

/* A device on which the layer has no work calls the driver directly. */
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_GetDeviceProcAddr(VkDevice device, const char *name)
{
    PFN_vkVoidFunction own = FIND_COMMAND(device_commands, name);
    if (own)
        return own;
    const layer_device *self = device_of(device);
    own = self->provided ? FIND_COMMAND(shader_commands, name) : NULL;
    if (!own && self->provided & COOPERATIVE_VECTOR)
        own = FIND_COMMAND(conversion_commands, name);
    if (own && is_of_the_extension(name))
        return own;
    PFN_vkVoidFunction next = self->next_proc_addr(device, name);
    return own && next ? own : next;
}

/* For a device's command the loader gives the application a trampoline, which asks the device when it is
 * called. It needs to know only that the command exists. */
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_GetInstanceProcAddr(VkInstance instance,
                                                                          const char *name)
{
    PFN_vkVoidFunction own = FIND_COMMAND(instance_commands, name);
    if (!own)
        own = is_of_the_extension(name) ? FIND_COMMAND(conversion_commands, name)
                                        : FIND_COMMAND(device_commands, name);
    const layer_instance *self = instance && !own ? instance_of(instance) : NULL;
    return self ? self->next_proc_addr(instance, name) : own;
}

/* A loader that is older than the extension asks for its command here. */
static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL layer_GetPhysicalDeviceProcAddr(VkInstance instance,
                                                                                const char *name)
{
    PFN_vkVoidFunction own = is_of_the_extension(name) ? FIND_COMMAND(instance_commands, name) : NULL;
    const layer_instance *self = instance && !own ? instance_of(instance) : NULL;
    return self && self->next_physical_proc_addr ? self->next_physical_proc_addr(instance, name) : own;
}

EXPORTED VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
    if (pVersionStruct->loaderLayerInterfaceVersion < 2)
        return VK_ERROR_INITIALIZATION_FAILED;
    pVersionStruct->loaderLayerInterfaceVersion = 2;
    pVersionStruct->pfnGetInstanceProcAddr = layer_GetInstanceProcAddr;
    pVersionStruct->pfnGetDeviceProcAddr = layer_GetDeviceProcAddr;
    pVersionStruct->pfnGetPhysicalDeviceProcAddr = layer_GetPhysicalDeviceProcAddr;
    return VK_SUCCESS;
}

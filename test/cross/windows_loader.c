/* windows_loader LAYER: plays Vulkan's loader, since wine's takes no layers. It makes and destroys an
 * instance through the layer, above a driver that does nothing, and exits with 0 if the layer agreed. */
#include <string.h>
#include <vulkan/vk_layer.h>
#include <windows.h>

static void *dispatch_table, *instance_object = &dispatch_table;

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
                                                      const VkAllocationCallbacks *allocator,
                                                      VkInstance *instance)
{
    (void)info;
    (void)allocator;
    *instance = (VkInstance)&instance_object;
    return VK_SUCCESS;
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance instance,
                                                   const VkAllocationCallbacks *allocator)
{
    (void)instance;
    (void)allocator;
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL driver_command(VkInstance instance, const char *name)
{
    (void)instance;
    if (strcmp(name, "vkCreateInstance") == 0)
        return (PFN_vkVoidFunction)create_instance;
    return strcmp(name, "vkDestroyInstance") == 0 ? (PFN_vkVoidFunction)destroy_instance : NULL;
}

int main(int argc, char **argv)
{
    FARPROC entry = GetProcAddress(LoadLibraryA(argv[argc - 1]), "vkNegotiateLoaderLayerInterfaceVersion");
    PFN_vkNegotiateLoaderLayerInterfaceVersion negotiate =
        (PFN_vkNegotiateLoaderLayerInterfaceVersion)(PFN_vkVoidFunction)entry;
    VkNegotiateLayerInterface layer = {.sType = LAYER_NEGOTIATE_INTERFACE_STRUCT,
                                       .loaderLayerInterfaceVersion = 2};
    if (!negotiate || negotiate(&layer) != VK_SUCCESS)
        return 2;

    VkLayerInstanceLink below = {.pfnNextGetInstanceProcAddr = driver_command};
    VkLayerInstanceCreateInfo link = {.sType = VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO,
                                      .function = VK_LAYER_LINK_INFO,
                                      .u.pLayerInfo = &below};
    VkInstanceCreateInfo info = {.sType = VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .pNext = &link};
    VkInstance instance;
    PFN_vkCreateInstance create =
        (PFN_vkCreateInstance)layer.pfnGetInstanceProcAddr(NULL, "vkCreateInstance");
    if (create(&info, NULL, &instance) != VK_SUCCESS)
        return 1;
    ((PFN_vkDestroyInstance)layer.pfnGetInstanceProcAddr(instance, "vkDestroyInstance"))(instance, NULL);
    return 0;
}

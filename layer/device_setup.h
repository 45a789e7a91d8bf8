/* Turns the application's request for a device into the driver's, and decides how shaders are lowered there.
 */
#pragma once

#include "copies.h"
#include "layer.h"

/* Leaves `info` as it is unless it enables an extension that the layer provides. */
VkResult set_up_device(layer_device *device, VkPhysicalDevice physical, copies *c, VkDeviceCreateInfo *info);

/* What the application has bound in each command buffer, so that the converter's dispatch can leave no trace.
 */
#pragma once

#include "layer.h"

/* Around commands of the layer's own, which may bind a compute pipeline and push constants. */
void suspend_application(layer_device *device, VkCommandBuffer commands);
void resume_application(layer_device *device, VkCommandBuffer commands);
/* A command returns nothing, so its error waits for vkEndCommandBuffer. */
void fail_recording(layer_device *device, VkCommandBuffer commands, VkResult error);
void forget_command_buffers(layer_device *device);

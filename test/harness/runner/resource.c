#include "runner.h"

#include <stdlib.h>
#include <string.h>

/* Prefers the device's own memory, so that times on a GPU are not those of its bus. */
static VkDeviceMemory allocate_memory(gpu *g, VkMemoryRequirements needs, VkMemoryPropertyFlags flags)
{
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(g->physical, &memory);
    VkMemoryAllocateFlagsInfo address = {.sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                         .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {
        .sType = VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, .pNext = &address, .allocationSize = needs.size};
    const VkMemoryPropertyFlags choices[] = {flags | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, flags};
    for (size_t choice = 0; choice < 2; choice++)
        for (uint32_t i = 0; i < memory.memoryTypeCount; i++) {
            VkDeviceMemory result;
            info.memoryTypeIndex = i;
            if ((needs.memoryTypeBits >> i & 1) &&
                (memory.memoryTypes[i].propertyFlags & choices[choice]) == choices[choice] &&
                vkAllocateMemory(g->device, &info, NULL, &result) == VK_SUCCESS)
                return result;
        }
    fail("no memory of the kind needed", 0);
}

static object *new_buffer(gpu *g, VkDeviceSize size)
{
    object *o = allocate(1, sizeof *o);
    o->size = size;
    VkBufferCreateInfo info = {
        .sType = VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = size,
        .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT |
                 VK_BUFFER_USAGE_STORAGE_TEXEL_BUFFER_BIT | VK_BUFFER_USAGE_UNIFORM_TEXEL_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT |
                 VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT};
    CHECK(vkCreateBuffer(g->device, &info, NULL, &o->buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(g->device, o->buffer, &needs);
    o->memory =
        allocate_memory(g, needs, VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT);
    CHECK(vkBindBufferMemory(g->device, o->buffer, o->memory, 0));
    CHECK(vkMapMemory(g->device, o->memory, 0, VK_WHOLE_SIZE, 0, &o->mapped));
    return o;
}

static void delete_object(gpu *g, object *o)
{
    vkDestroyPipeline(g->device, o->pipeline, NULL);
    vkDestroyPipelineLayout(g->device, o->layout, NULL);
    vkDestroyDescriptorPool(g->device, o->descriptor_pool, NULL);
    for (uint32_t i = 0; i < o->set_count; i++)
        vkDestroyDescriptorSetLayout(g->device, o->set_layouts[i], NULL);
    vkDestroySampler(g->device, o->sampler, NULL);
    vkDestroyImageView(g->device, o->image_view, NULL);
    vkDestroyImage(g->device, o->image, NULL);
    vkDestroyBufferView(g->device, o->buffer_view, NULL);
    vkDestroyBuffer(g->device, o->buffer, NULL);
    vkFreeMemory(g->device, o->memory, NULL);
    free(o);
}

/* object -> */
void destroy_object(gpu *g)
{
    delete_object(g, get_object());
}

/* size, texel format or 0 -> object, device address */
void create_buffer(gpu *g)
{
    object *o = new_buffer(g, get_u32());
    VkBufferViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_BUFFER_VIEW_CREATE_INFO,
                                   .buffer = o->buffer,
                                   .format = get_u32(),
                                   .range = VK_WHOLE_SIZE};
    if (view.format)
        CHECK(vkCreateBufferView(g->device, &view, NULL, &o->buffer_view));
    VkBufferDeviceAddressInfo address = {.sType = VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                         .buffer = o->buffer};
    put_object(o);
    put_number(vkGetBufferDeviceAddress(g->device, &address));
}

static void set_image_type(VkImageCreateInfo *info, VkImageViewType view)
{
    if (view == VK_IMAGE_VIEW_TYPE_1D || view == VK_IMAGE_VIEW_TYPE_1D_ARRAY)
        info->imageType = VK_IMAGE_TYPE_1D;
    else
        info->imageType = view == VK_IMAGE_VIEW_TYPE_3D ? VK_IMAGE_TYPE_3D : VK_IMAGE_TYPE_2D;
    if (view == VK_IMAGE_VIEW_TYPE_CUBE || view == VK_IMAGE_VIEW_TYPE_CUBE_ARRAY)
        info->flags = VK_IMAGE_CREATE_CUBE_COMPATIBLE_BIT;
}

static VkImageAspectFlags aspect_of(const object *image)
{
    return image->format == VK_FORMAT_D16_UNORM ? VK_IMAGE_ASPECT_DEPTH_BIT : VK_IMAGE_ASPECT_COLOR_BIT;
}

/* view type, format, usage, width, height, depth, layers, levels, samples -> object
 * The image stays in the general layout. */
void create_image(gpu *g)
{
    object *o = allocate(1, sizeof *o);
    VkImageCreateInfo info = {.sType = VK_STRUCTURE_TYPE_IMAGE_CREATE_INFO};
    VkImageViewCreateInfo view = {.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO, .viewType = get_u32()};
    set_image_type(&info, view.viewType);
    o->format = view.format = info.format = get_u32();
    info.usage = get_u32() | VK_IMAGE_USAGE_TRANSFER_SRC_BIT | VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    info.extent.width = get_u32();
    info.extent.height = get_u32();
    info.extent.depth = get_u32();
    o->extent = info.extent;
    o->layers = info.arrayLayers = get_u32();
    info.mipLevels = get_u32();
    info.samples = get_u32();
    CHECK(vkCreateImage(g->device, &info, NULL, &o->image));
    VkMemoryRequirements needs;
    vkGetImageMemoryRequirements(g->device, o->image, &needs);
    o->memory = allocate_memory(g, needs, 0);
    CHECK(vkBindImageMemory(g->device, o->image, o->memory, 0));

    view.image = o->image;
    view.subresourceRange = (VkImageSubresourceRange){aspect_of(o), 0, info.mipLevels, 0, o->layers};
    CHECK(vkCreateImageView(g->device, &view, NULL, &o->image_view));
    VkImageMemoryBarrier barrier = {.sType = VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                    .newLayout = VK_IMAGE_LAYOUT_GENERAL,
                                    .image = o->image,
                                    .subresourceRange = view.subresourceRange};
    begin_commands(g);
    vkCmdPipelineBarrier(g->commands, VK_PIPELINE_STAGE_TOP_OF_PIPE_BIT, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                         0, 0, NULL, 0, NULL, 1, &barrier);
    submit_commands(g);
    put_object(o);
}

/* filter, address mode, whether it compares -> object */
void create_sampler(gpu *g)
{
    object *o = allocate(1, sizeof *o);
    VkSamplerCreateInfo info = {.sType = VK_STRUCTURE_TYPE_SAMPLER_CREATE_INFO, .maxLod = VK_LOD_CLAMP_NONE};
    info.magFilter = info.minFilter = get_u32();
    info.addressModeU = info.addressModeV = info.addressModeW = get_u32();
    info.compareEnable = get_u32();
    info.compareOp = VK_COMPARE_OP_LESS;
    CHECK(vkCreateSampler(g->device, &info, NULL, &o->sampler));
    put_object(o);
}

static uint32_t at_level(uint32_t size, uint32_t level)
{
    return size >> level ? size >> level : 1;
}

static void copy_level(gpu *g, const object *image, uint32_t level, const object *buffer, bool to_image)
{
    VkExtent3D e = image->extent;
    VkBufferImageCopy region = {
        .imageSubresource = {aspect_of(image), level, 0, image->layers},
        .imageExtent = {at_level(e.width, level), at_level(e.height, level), at_level(e.depth, level)}};
    begin_commands(g);
    if (to_image)
        vkCmdCopyBufferToImage(g->commands, buffer->buffer, image->image, VK_IMAGE_LAYOUT_GENERAL, 1,
                               &region);
    else
        vkCmdCopyImageToBuffer(g->commands, image->image, VK_IMAGE_LAYOUT_GENERAL, buffer->buffer, 1,
                               &region);
    submit_commands(g);
}

/* object, mip level, bytes -> */
void write_resource(gpu *g)
{
    object *o = get_object();
    uint32_t level = get_u32();
    blob data = get_blob();
    object *buffer = o->image ? new_buffer(g, data.size) : o;
    if (data.size > buffer->size)
        fail("the data is larger than its buffer", 0);
    memcpy(buffer->mapped, data.bytes, data.size);
    free(data.bytes);
    if (buffer != o) {
        copy_level(g, o, level, buffer, true);
        delete_object(g, buffer);
    }
}

/* object, size -> bytes */
void read_resource(gpu *g)
{
    object *o = get_object();
    uint32_t size = get_u32();
    if (!o->image) {
        put_blob(o->mapped, size);
        return;
    }
    object *buffer = new_buffer(g, size);
    copy_level(g, o, 0, buffer, false);
    put_blob(buffer->mapped, size);
    delete_object(g, buffer);
}

#include "copies.h"

#include <stdalign.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vk_layer.h>

typedef struct copy {
    alignas(uint64_t) struct copy *previous;
} copy;

void *copy_of(copies *c, const void *from, size_t count, size_t size)
{
    copy *made = calloc(1, sizeof *made + count * size);
    if (!made) {
        c->is_out_of_memory = true;
        return NULL;
    }
    made->previous = c->last;
    c->last = made;
    return from ? memcpy(made + 1, from, count * size) : made + 1;
}

void copies_free(copies *c)
{
    while (c->last) {
        copy *previous = c->last->previous;
        free(c->last);
        c->last = previous;
    }
}

const void *chain_find(const void *chain, VkStructureType type)
{
    const VkBaseInStructure *link = chain;
    while (link && link->sType != type)
        link = link->pNext;
    return link;
}

static size_t size_of(const VkBaseOutStructure *link)
{
    return link->sType == VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO ? sizeof(VkLayerDeviceCreateInfo)
                                                                      : structure_size(link->sType);
}

/* The structure before the one of that type, as the owner or a copy. */
static VkBaseOutStructure *edit_up_to(copies *c, VkBaseOutStructure *link, VkStructureType type)
{
    if (!chain_find(link->pNext, type))
        return NULL;
    while (link->pNext->sType != type) {
        void *next = size_of(link->pNext) ? copy_of(c, link->pNext, 1, size_of(link->pNext)) : NULL;
        if (!next)
            return NULL;
        link = link->pNext = next;
    }
    return link;
}

void *chain_edit(copies *c, void *owner, VkStructureType type)
{
    VkBaseOutStructure *before = edit_up_to(c, owner, type);
    void *edited = before ? copy_of(c, before->pNext, 1, structure_size(type)) : NULL;
    if (edited)
        before->pNext = edited;
    return edited;
}

void chain_remove(copies *c, void *owner, VkStructureType type)
{
    VkBaseOutStructure *before = edit_up_to(c, owner, type);
    if (before)
        before->pNext = before->pNext->pNext;
}

/* Copies of the application's structures, which are constant, for the length of one call. */
#pragma once

#include <stdbool.h>
#include <vulkan/vulkan_core.h>

typedef struct {
    struct copy *last;
    bool is_out_of_memory;
} copies;

/* `count` objects of `size` bytes, or zeros where `from` is NULL. NULL if memory ran out. */
void *copy_of(copies *c, const void *from, size_t count, size_t size);
#define COPY_OF(c, from, count) copy_of((c), (from), (count), sizeof *(from))
void copies_free(copies *c);

/* The first structure of that type from `chain` on, or NULL. */
const void *chain_find(const void *chain, VkStructureType type);
/* Makes that structure in the chain of `owner` a copy that may be changed, by copying those before it too.
 * NULL if there is none, or if one before it is newer than our headers, so that its size is not known. */
void *chain_edit(copies *c, void *owner, VkStructureType type);
/* Takes it out, where chain_edit can. */
void chain_remove(copies *c, void *owner, VkStructureType type);

/* Generated from the registry. 0 for an unknown type. */
size_t structure_size(VkStructureType type);

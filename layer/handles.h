/* A table from Vulkan's handles to the layer's objects, for any number of threads. */
#pragma once

#include "platform/threads.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct {
    mutex lock;
    struct handle_entry **buckets;
    size_t bucket_count, count;
} handle_map;

/* A dispatchable handle is a pointer, and the others are on 64-bit systems. */
#define HANDLE_KEY(handle) ((uint64_t)(handle))
#define POINTER_KEY(pointer) ((uint64_t)(uintptr_t)(pointer))

/* False if memory ran out. The key must be new. */
bool handles_add(handle_map *map, uint64_t key, void *object);
/* Both give NULL where there is none. */
void *handles_find(handle_map *map, uint64_t key);
void *handles_remove(handle_map *map, uint64_t key);
/* Removes each object for which `release` returns true. An empty table holds no memory. */
void handles_sweep(handle_map *map, bool (*release)(void *object, const void *context), const void *context);

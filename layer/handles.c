#include "handles.h"

#include <stdlib.h>

typedef struct handle_entry {
    struct handle_entry *next;
    uint64_t key;
    void *object;
} handle_entry;

static handle_entry **bucket_of(const handle_map *map, uint64_t key)
{
    return &map->buckets[(key * 0x9e3779b97f4a7c15 >> 32) % map->bucket_count];
}

static void link_entry(handle_map *map, handle_entry *entry)
{
    entry->next = *bucket_of(map, entry->key);
    *bucket_of(map, entry->key) = entry;
}

static bool make_room(handle_map *map)
{
    if (map->count < map->bucket_count)
        return true;
    handle_entry **old = map->buckets;
    size_t old_count = map->bucket_count;
    handle_entry **larger = calloc(2 * old_count + 8, sizeof(handle_entry *));
    if (!larger)
        return false;
    map->buckets = larger;
    map->bucket_count = 2 * old_count + 8;
    for (size_t i = 0; i < old_count; i++) {
        for (handle_entry *entry = old[i], *next; entry; entry = next) {
            next = entry->next;
            link_entry(map, entry);
        }
    }
    free(old);
    return true;
}

bool handles_add(handle_map *map, uint64_t key, void *object)
{
    handle_entry *entry = malloc(sizeof *entry);
    mutex_lock(&map->lock);
    bool has_room = entry && make_room(map);
    if (has_room) {
        *entry = (handle_entry){NULL, key, object};
        link_entry(map, entry);
        map->count++;
    } else {
        free(entry);
    }
    mutex_unlock(&map->lock);
    return has_room;
}

/* Where the pointer to the key's entry is kept, or NULL. */
static handle_entry **link_to(const handle_map *map, uint64_t key)
{
    if (!map->count)
        return NULL;
    handle_entry **link = bucket_of(map, key);
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    return *link ? link : NULL;
}

void *handles_find(handle_map *map, uint64_t key)
{
    mutex_lock(&map->lock);
    handle_entry **link = link_to(map, key);
    void *object = link ? (*link)->object : NULL;
    mutex_unlock(&map->lock);
    return object;
}

static void unlink_entry(handle_map *map, handle_entry **link)
{
    handle_entry *entry = *link;
    *link = entry->next;
    free(entry);
    map->count--;
}

static void free_if_empty(handle_map *map)
{
    if (map->count)
        return;
    free(map->buckets);
    map->buckets = NULL;
    map->bucket_count = 0;
}

void *handles_remove(handle_map *map, uint64_t key)
{
    mutex_lock(&map->lock);
    handle_entry **link = link_to(map, key);
    void *object = link ? (*link)->object : NULL;
    if (link)
        unlink_entry(map, link);
    free_if_empty(map);
    mutex_unlock(&map->lock);
    return object;
}

void handles_sweep(handle_map *map, bool (*release)(void *object, const void *context), const void *context)
{
    mutex_lock(&map->lock);
    for (size_t i = 0; i < map->bucket_count; i++) {
        for (handle_entry **link = &map->buckets[i]; *link;) {
            if (release((*link)->object, context))
                unlink_entry(map, link);
            else
                link = &(*link)->next;
        }
    }
    free_if_empty(map);
    mutex_unlock(&map->lock);
}

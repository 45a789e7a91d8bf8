/* The latest results of lowering, for any number of threads. */
#pragma once

#include "copies.h"
#include "handles.h"

typedef struct {
    const uint32_t *words;
    size_t size; /* In bytes. */
} shader_code;

enum { KEY_PARTS = 4 };

/* All that a result depends on, within one device. */
typedef struct {
    struct {
        const void *bytes;
        size_t size;
    } parts[KEY_PARTS];
    size_t size;
    uint64_t hash;
} shader_key;

typedef struct {
    mutex lock;
    handle_map by_hash;
    struct cached_shader *newest, *oldest;
    size_t bytes, most_bytes; /* Of keys and code. */
} shader_cache;

void shader_cache_init(shader_cache *cache, size_t most_bytes);
void shader_cache_destroy(shader_cache *cache);
/* A copy of the code in `c`, or no words. */
shader_code shader_cache_find(shader_cache *cache, copies *c, const shader_key *key);
/* Makes room by dropping what has gone unused for longest. Does nothing if memory runs out. */
void shader_cache_add(shader_cache *cache, const shader_key *key, shader_code code);

#include "shader_cache.h"

#include <stdlib.h>
#include <string.h>

typedef struct cached_shader {
    struct cached_shader *newer, *older;
    uint64_t hash;
    size_t key_size, code_size;
    char bytes[]; /* The key, and then the code. */
} cached_shader;

static bool has_key(const cached_shader *shader, const shader_key *key)
{
    if (shader->key_size != key->size)
        return false;
    const char *at = shader->bytes;
    for (size_t i = 0; i < KEY_PARTS; at += key->parts[i++].size)
        if (memcmp(at, key->parts[i].bytes, key->parts[i].size) != 0)
            return false;
    return true;
}

static void link_as_newest(shader_cache *cache, cached_shader *shader)
{
    shader->newer = NULL;
    shader->older = cache->newest;
    *(cache->newest ? &cache->newest->newer : &cache->oldest) = shader;
    cache->newest = shader;
}

static void unlink_shader(shader_cache *cache, const cached_shader *shader)
{
    *(shader->newer ? &shader->newer->older : &cache->newest) = shader->older;
    *(shader->older ? &shader->older->newer : &cache->oldest) = shader->newer;
}

static void drop(shader_cache *cache, cached_shader *shader)
{
    handles_remove(&cache->by_hash, shader->hash);
    unlink_shader(cache, shader);
    cache->bytes -= shader->key_size + shader->code_size;
    free(shader);
}

void shader_cache_init(shader_cache *cache, size_t most_bytes)
{
    *cache = (shader_cache){.most_bytes = most_bytes};
    mutex_init(&cache->lock);
    mutex_init(&cache->by_hash.lock);
}

void shader_cache_destroy(shader_cache *cache)
{
    while (cache->oldest)
        drop(cache, cache->oldest);
    mutex_destroy(&cache->by_hash.lock);
    mutex_destroy(&cache->lock);
}

shader_code shader_cache_find(shader_cache *cache, copies *c, const shader_key *key)
{
    shader_code code = {0};
    mutex_lock(&cache->lock);
    cached_shader *found = handles_find(&cache->by_hash, key->hash);
    if (found && has_key(found, key)) {
        unlink_shader(cache, found);
        link_as_newest(cache, found);
        code =
            (shader_code){copy_of(c, found->bytes + found->key_size, found->code_size, 1), found->code_size};
    }
    mutex_unlock(&cache->lock);
    return code;
}

void shader_cache_add(shader_cache *cache, const shader_key *key, shader_code code)
{
    cached_shader *shader = malloc(sizeof *shader + key->size + code.size);
    if (!shader)
        return;
    *shader = (cached_shader){.hash = key->hash, .key_size = key->size, .code_size = code.size};
    char *at = shader->bytes;
    for (size_t i = 0; i < KEY_PARTS; at += key->parts[i++].size)
        memcpy(at, key->parts[i].bytes, key->parts[i].size);
    memcpy(at, code.words, code.size);

    mutex_lock(&cache->lock);
    /* Another thread may have lowered the same shader meanwhile, or two keys may have one hash. */
    cached_shader *rival = handles_find(&cache->by_hash, key->hash);
    if (rival)
        drop(cache, rival);
    if (handles_add(&cache->by_hash, key->hash, shader)) {
        link_as_newest(cache, shader);
        cache->bytes += key->size + code.size;
    } else {
        free(shader);
    }
    while (cache->bytes > cache->most_bytes)
        drop(cache, cache->oldest);
    mutex_unlock(&cache->lock);
}

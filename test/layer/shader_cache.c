/* The layer's cache gives back what it was given, and drops what has gone unused for longest. */
#include "shader_cache.h"

#include <assert.h>

/* copies.c needs it only for chains of structures. */
size_t structure_size(VkStructureType type)
{
    (void)type;
    return 0;
}

enum { ENTRY_BYTES = 2 * sizeof(uint32_t) };

static shader_key key_of(const uint32_t *name, uint64_t hash)
{
    return (shader_key){{{name, sizeof *name}, {name, 0}, {name, 0}, {name, 0}}, sizeof *name, hash};
}

static void add(shader_cache *cache, uint32_t name, uint64_t hash)
{
    shader_key key = key_of(&name, hash);
    uint32_t code = ~name;
    shader_cache_add(cache, &key, (shader_code){&code, sizeof code});
}

static bool has(shader_cache *cache, uint32_t name, uint64_t hash)
{
    copies c = {0};
    shader_key key = key_of(&name, hash);
    shader_code code = shader_cache_find(cache, &c, &key);
    assert(!code.words || (code.size == sizeof name && *code.words == ~name));
    copies_free(&c);
    return code.size;
}

static void test_the_least_recently_used_goes_first(void)
{
    shader_cache cache;
    shader_cache_init(&cache, 3 * (size_t)ENTRY_BYTES);
    for (uint32_t name = 1; name <= 3; name++)
        add(&cache, name, name);
    assert(has(&cache, 1, 1));
    add(&cache, 4, 4);
    assert(!has(&cache, 2, 2) && has(&cache, 1, 1) && has(&cache, 3, 3) && has(&cache, 4, 4));
    shader_cache_destroy(&cache);
}

static void test_keys_with_one_hash_are_not_confused(void)
{
    shader_cache cache;
    shader_cache_init(&cache, 3 * (size_t)ENTRY_BYTES);
    add(&cache, 1, 7);
    assert(!has(&cache, 2, 7));
    add(&cache, 2, 7);
    assert(has(&cache, 2, 7) && !has(&cache, 1, 7) && cache.bytes == ENTRY_BYTES);
    shader_cache_destroy(&cache);
}

static void test_what_is_larger_than_the_cache_is_not_kept(void)
{
    shader_cache cache;
    shader_cache_init(&cache, ENTRY_BYTES - 1);
    add(&cache, 1, 1);
    assert(!has(&cache, 1, 1) && !cache.bytes);
    shader_cache_destroy(&cache);
}

int main(void)
{
    test_the_least_recently_used_goes_first();
    test_keys_with_one_hash_are_not_confused();
    test_what_is_larger_than_the_cache_is_not_kept();
    return 0;
}

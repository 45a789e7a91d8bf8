/* Sets of access paths, interned as sorted lists. */
#include "pointer/access_path.h"

word_span set_members(const path_table *t, path_set set)
{
    return set ? interner_get(&t->sets, set) : (word_span){0};
}

path_set set_of(path_table *t, path_id id)
{
    return interner_add(t->arena, &t->sets, &id, 1);
}

path_set set_from(path_table *t, u32_vec *ids)
{
    if (!ids->count)
        return 0;
    u32_vec_sort_unique(ids);
    return interner_add(t->arena, &t->sets, ids->items, ids->count);
}

path_set set_union(path_table *t, path_set a, path_set b)
{
    if (!a || !b || a == b)
        return a ? a : b;
    path_set both = map_get(&t->unions, map_pair(a, b));
    if (both)
        return both;
    word_span left = set_members(t, a), right = set_members(t, b);
    t->scratch.count = 0;
    for (uint32_t i = 0, j = 0; i < left.count || j < right.count;) {
        bool takes_left = j == right.count || (i < left.count && left.words[i] <= right.words[j]);
        path_id least = takes_left ? left.words[i++] : right.words[j++];
        if (!t->scratch.count || VEC_LAST(&t->scratch) != least)
            VEC_PUSH(t->arena, &t->scratch, least);
    }
    both = interner_add(t->arena, &t->sets, t->scratch.items, t->scratch.count);
    map_put(t->arena, &t->unions, map_pair(a, b), both);
    return both;
}

uint32_t set_index_count(const path_table *t, path_set set)
{
    word_span members = set_members(t, set);
    uint32_t most = 0;
    for (uint32_t i = 0; i < members.count; i++) {
        uint32_t count = path_at(t, members.words[i])->index_count;
        most = count > most ? count : most;
    }
    return most;
}

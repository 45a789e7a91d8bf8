/* Choices among access paths, and the integers that encode them in phis, calls and memory. */
#include "pointer/rewriter.h"

#include "pointer/indices.h"

choice *choice_new(rewriter *r, uint32_t count)
{
    choice *p = ARENA_NEW(&r->arena, choice);
    p->candidates = ARENA_ARRAY(&r->arena, candidate, count);
    p->count = count;
    return p;
}

void choice_set(rewriter *r, ir_id id, choice *p)
{
    VEC_PUSH(&r->arena, &r->choices, p);
    map_put(&r->arena, &r->choice_index, id, r->choices.count);
}

const choice *choice_of(rewriter *r, ir_id id)
{
    uint32_t index = map_get(&r->choice_index, id);
    if (index)
        return r->choices.items[index - 1];
    path_id root = map_get(&r->private_roots, id);
    fact value = root ? (fact){0} : flow_value(r->f, r->c, input_id(r, id));
    path_set set = root ? set_of(r->paths, root) : value.count ? value.sets[0] : 0;
    /* A value of this function that has no choice yet is used in unreachable code before it is defined. */
    bool is_unseen = !root && flow_find(r->c, value.id);
    choice *p = decode_pointer(r, is_unseen ? 0 : set, NULL);
    p->direct = root || (value.is_direct && !is_unseen) ? id : 0;
    return p;
}

const choice *choice_find(rewriter *r, ir_id id)
{
    bool is_followed =
        map_get(&r->choice_index, id) || map_get(&r->private_roots, id) ||
        (policy_is_leaf(r->f->policy, ir_type_of(r->m, id)) && ir_op_of(r->m, id) != SpvOpFunction);
    return is_followed ? choice_of(r, id) : NULL;
}

ir_id last_index(rewriter *r, ir_builder *b, candidate c)
{
    const access_path *s = path_at(r->paths, c.path);
    if (s->op == PATH_MEMBER)
        return ir_const_u32(r->m, s->word);
    if (s->op == PATH_FIXED || s->op == PATH_INDEX)
        return index_from_integer(b, s->op == PATH_FIXED ? s->word : c.indices[s->index_count - 1]);
    return 0;
}

ir_id choice_test(ir_builder *b, const choice *p, uint32_t i)
{
    if (p->count == 1)
        return ir_const_bool(b->m, true);
    ir_id tag = ir_const_u32(b->m, p->candidates[i].tag);
    return IR_EMIT(b, SpvOpIEqual, ir_type_bool(b->m), p->selector, tag);
}

ir_id choice_select(ir_builder *b, const choice *p, const ir_id *values)
{
    ir_id chosen = 0, usual = 0;
    for (uint32_t i = 0; i < p->count; i++) {
        if (!usual)
            chosen = usual = values[i];
        if (!values[i] || values[i] == usual)
            continue;
        ir_id is_it = choice_test(b, p, i);
        chosen = IR_EMIT(b, SpvOpSelect, ir_type_of(b->m, chosen), is_it, values[i], chosen);
    }
    return chosen ? chosen : ir_const_u32(b->m, 0);
}

/* Emits the number of the chosen access path. */
static ir_id encode_selector(rewriter *r, ir_builder *b, const choice *p)
{
    bool tags_are_paths = p->count > 1;
    for (uint32_t i = 0; i < p->count; i++)
        tags_are_paths &= p->candidates[i].tag == p->candidates[i].path;
    if (tags_are_paths)
        return p->selector;
    ir_id *values = ARENA_ARRAY(&r->arena, ir_id, p->count);
    for (uint32_t i = 0; i < p->count; i++)
        values[i] = ir_const_u32(r->m, p->candidates[i].path);
    return choice_select(b, p, values);
}

static void encode_indices(rewriter *r, ir_builder *b, const choice *p, uint32_t count, u32_vec *encoded)
{
    ir_id *values = ARENA_ARRAY(&r->arena, ir_id, p->count);
    for (uint32_t index = 0; index < count; index++) {
        ir_id last = 0, converted = 0;
        for (uint32_t i = 0; i < p->count; i++) {
            const candidate *c = &p->candidates[i];
            ir_id own = index < path_at(r->paths, c->path)->index_count ? c->indices[index] : 0;
            if (own && own != last)
                converted = index_from_integer(b, last = own);
            values[i] = own ? converted : 0;
        }
        VEC_PUSH(&r->arena, encoded, choice_select(b, p, values));
    }
}

uint32_t encoded_length(const rewriter *r, path_set set)
{
    return set_needs_selector(r->paths, set) + set_index_count(r->paths, set);
}

void encode_pointer(rewriter *r, ir_builder *b, const choice *p, path_set set, u32_vec *encoded)
{
    if (set_needs_selector(r->paths, set))
        VEC_PUSH(&r->arena, encoded, encode_selector(r, b, p));
    encode_indices(r, b, p, set_index_count(r->paths, set), encoded);
}

choice *decode_pointer(rewriter *r, path_set set, const ir_id *encoded)
{
    word_span members = set_members(r->paths, set);
    choice *p = choice_new(r, members.count);
    if (members.count > 1)
        p->selector = *encoded++;
    for (uint32_t i = 0; i < members.count; i++)
        p->candidates[i] = (candidate){members.words[i], members.words[i], encoded};
    return p;
}

ir_id encode_for_memory(rewriter *r, ir_builder *b, const choice *p)
{
    u32_vec encoded = {0};
    VEC_PUSH(&r->arena, &encoded, encode_selector(r, b, p));
    encode_indices(r, b, p, r->stored_length - 1, &encoded);
    return pack_words(b, encoded.items, encoded.count);
}

choice *decode_from_memory(rewriter *r, ir_builder *b, path_set set, ir_id stored)
{
    u32_vec encoded = {0};
    for (uint32_t i = !set_needs_selector(r->paths, set); i <= set_index_count(r->paths, set); i++)
        VEC_PUSH(&r->arena, &encoded, unpack_word(b, stored, i));
    return decode_pointer(r, set, encoded.items);
}

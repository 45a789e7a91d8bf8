/* Places, and the integers that carry them through phis, calls and memory. */
#include "pointer/rewriter.h"

#include "ir/types.h"
#include "pointer/parts.h"

place *place_new(rewriter *r, uint32_t count)
{
    place *p = ARENA_NEW(&r->arena, place);
    p->candidates = ARENA_ARRAY(&r->arena, candidate, count);
    p->count = count;
    return p;
}

void place_set(rewriter *r, ir_id id, place *p)
{
    VEC_PUSH(&r->arena, &r->places, p);
    map_put(&r->arena, &r->place_index, id, r->places.count);
}

const place *place_of(rewriter *r, ir_id id)
{
    uint32_t index = map_get(&r->place_index, id);
    if (index)
        return r->places.items[index - 1];
    shape_id root = map_get(&r->private_roots, id);
    fact value = root ? (fact){0} : flow_value(r->f, r->c, input_id(r, id));
    shape_set set = root ? set_of(r->shapes, root) : value.count ? value.sets[0] : 0;
    /* A value of this function that has no place yet is used in unreachable code before it is defined. */
    bool is_unseen = !root && flow_find(r->c, value.id);
    place *p = place_from_wire(r, is_unseen ? 0 : set, NULL);
    p->direct = root || (value.is_direct && !is_unseen) ? id : 0;
    return p;
}

const place *place_find(rewriter *r, ir_id id)
{
    bool is_followed =
        map_get(&r->place_index, id) || map_get(&r->private_roots, id) ||
        (policy_is_leaf(r->f->policy, ir_type_of(r->m, id)) && ir_op_of(r->m, id) != SpvOpFunction);
    return is_followed ? place_of(r, id) : NULL;
}

ir_id last_index(rewriter *r, ir_builder *b, candidate c)
{
    const shape *s = shape_at(r->shapes, c.shape);
    if (s->op == SHAPE_MEMBER)
        return ir_const_u32(r->m, s->word);
    if (s->op == SHAPE_FIXED || s->op == SHAPE_INDEX)
        return part_from_integer(b, s->op == SHAPE_FIXED ? s->word : c.parts[s->parts - 1]);
    return 0;
}

ir_id place_test(ir_builder *b, const place *p, uint32_t i)
{
    if (p->count == 1)
        return ir_const_bool(b->m, true);
    ir_id tag = ir_const_u32(b->m, p->candidates[i].tag);
    return IR_EMIT(b, SpvOpIEqual, ir_type_bool(b->m), p->selector, tag);
}

ir_id place_choose(ir_builder *b, const place *p, const ir_id *values)
{
    ir_id chosen = 0, usual = 0;
    for (uint32_t i = 0; i < p->count; i++) {
        if (!usual)
            chosen = usual = values[i];
        if (!values[i] || values[i] == usual)
            continue;
        ir_id is_it = place_test(b, p, i);
        chosen = IR_EMIT(b, SpvOpSelect, ir_type_of(b->m, chosen), is_it, values[i], chosen);
    }
    return chosen ? chosen : ir_const_u32(b->m, 0);
}

/* The number of the shape that the place has. */
static ir_id capture_selector(rewriter *r, ir_builder *b, const place *p)
{
    bool tags_are_shapes = p->count > 1;
    for (uint32_t i = 0; i < p->count; i++)
        tags_are_shapes &= p->candidates[i].tag == p->candidates[i].shape;
    if (tags_are_shapes)
        return p->selector;
    ir_id *values = ARENA_ARRAY(&r->arena, ir_id, p->count);
    for (uint32_t i = 0; i < p->count; i++)
        values[i] = ir_const_u32(r->m, p->candidates[i].shape);
    return place_choose(b, p, values);
}

static void capture_parts(rewriter *r, ir_builder *b, const place *p, uint32_t count, u32_vec *wire)
{
    ir_id *values = ARENA_ARRAY(&r->arena, ir_id, p->count);
    for (uint32_t part = 0; part < count; part++) {
        ir_id last = 0, converted = 0;
        for (uint32_t i = 0; i < p->count; i++) {
            const candidate *c = &p->candidates[i];
            ir_id own = part < shape_at(r->shapes, c->shape)->parts ? c->parts[part] : 0;
            if (own && own != last)
                converted = part_from_integer(b, last = own);
            values[i] = own ? converted : 0;
        }
        VEC_PUSH(&r->arena, wire, place_choose(b, p, values));
    }
}

uint32_t wire_length(const rewriter *r, shape_set set)
{
    return set_needs_selector(r->shapes, set) + set_parts(r->shapes, set);
}

void place_to_wire(rewriter *r, ir_builder *b, const place *p, shape_set set, u32_vec *wire)
{
    if (set_needs_selector(r->shapes, set))
        VEC_PUSH(&r->arena, wire, capture_selector(r, b, p));
    capture_parts(r, b, p, set_parts(r->shapes, set), wire);
}

place *place_from_wire(rewriter *r, shape_set set, const ir_id *wire)
{
    word_span members = set_members(r->shapes, set);
    place *p = place_new(r, members.count);
    if (members.count > 1)
        p->selector = *wire++;
    for (uint32_t i = 0; i < members.count; i++)
        p->candidates[i] = (candidate){members.words[i], members.words[i], wire};
    return p;
}

ir_id place_to_token(rewriter *r, ir_builder *b, const place *p)
{
    u32_vec wire = {0};
    VEC_PUSH(&r->arena, &wire, capture_selector(r, b, p));
    capture_parts(r, b, p, r->token_parts - 1, &wire);
    return bundle_make(b, wire.items, wire.count);
}

place *place_from_token(rewriter *r, ir_builder *b, shape_set set, ir_id token)
{
    u32_vec wire = {0};
    for (uint32_t i = !set_needs_selector(r->shapes, set); i <= set_parts(r->shapes, set); i++)
        VEC_PUSH(&r->arena, &wire, bundle_part(b, token, i));
    return place_from_wire(r, set, wire.items);
}

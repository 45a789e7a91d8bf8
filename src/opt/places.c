#include "opt/places.h"

#include "analysis/effects.h"
#include "analysis/resources.h"
#include "opt/constants.h"

enum { MOST_DEPTH = 32 };

static bool is_storage_buffer(ir_module *m, const ir_inst *variable)
{
    return ir_storage_class(variable) == SpvStorageClassStorageBuffer ||
           type_has(m, ir_pointee(m, variable->type), TYPE_IS_BUFFER);
}

static bool is_read_only_variable(pass_context *c, const ir_inst *variable)
{
    if (variable->op != SpvOpVariable)
        return false;
    if (is_storage_buffer(c->m, variable))
        return is_read_only_buffer(c->m, variable);
    SpvStorageClass storage = ir_storage_class(variable);
    return storage == SpvStorageClassUniform || storage == SpvStorageClassPushConstant ||
           storage == SpvStorageClassShaderRecordBufferKHR ||
           opt_knows(c, variable->id, VARIABLE_IS_CONSTANT);
}

place place_of_pointer(pass_context *c, ir_id pointer)
{
    pointer_origin origin = origin_of(c->m, &c->scratch, pointer);
    place found = {.root = origin.root->id, .non_uniform = origin.non_uniform};
    VEC_EACH(i, &origin.path) {
        place_index index = {0};
        if (!ir_const_u32_value(c->m, origin.path.items[i], &index.literal))
            index = (place_index){.id = origin.path.items[i]};
        VEC_PUSH(&c->scratch, &found.path, index);
    }
    return found;
}

static bool have_same_indices(const place_index *a, const place_index *b, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (a[i].id != b[i].id || a[i].literal != b[i].literal)
            return false;
    return true;
}

bool place_equals(const place *a, const place *b)
{
    return a->root == b->root && a->non_uniform == b->non_uniform && a->path.count == b->path.count &&
           have_same_indices(a->path.items, b->path.items, a->path.count);
}

bool place_strip(place *whole, const place *part)
{
    uint32_t count = part->path.count;
    if (count > whole->path.count ||
        (count && !have_same_indices(&whole->path.items[whole->path.count - count], part->path.items, count)))
        return false;
    whole->path.count -= count;
    return true;
}

static bool trace(pass_context *c, ir_id value, uint32_t depth, place *found);

static bool trace_members(pass_context *c, const ir_inst *construct, uint32_t depth, place *found)
{
    if (!construct->count || construct->count != ir_member_count(c->m, construct->type))
        return false;
    for (uint32_t i = 0; i < construct->count; i++) {
        place member, step = {.path = {&(place_index){.literal = i}, 1, 1}};
        if (!trace(c, construct->ops[i], depth, &member) || !place_strip(&member, &step) ||
            (i && !place_equals(&member, found)))
            return false;
        if (i)
            u32_vec_append(&c->scratch, &found->buffer_loads, member.buffer_loads.items,
                           member.buffer_loads.count);
        else
            *found = member;
    }
    return true;
}

static bool trace(pass_context *c, ir_id value, uint32_t depth, place *found)
{
    const ir_inst *def = ir_def(c->m, value);
    uint64_t zero;
    if (++depth > MOST_DEPTH || decorations_of(c->m, value) & (DECOR_COHERENT | DECOR_OTHER))
        return false;
    switch (def->op) {
    case SpvOpConstantComposite:
    case SpvOpConstantNull:
        *found = (place){.root = value};
        return c->m->version < SPIRV_VERSION(1, 5) ||
               !type_has(c->m, def->type, TYPE_HAS_LAYOUT); /* As a Private variable may be. */
    case SpvOpLoad:
        if (!is_read_only_variable(c, origin_root(c->m, ir_pointer(def))) ||
            effect_of(c->m, def) != EFFECT_LOAD)
            return false;
        *found = place_of_pointer(c, ir_pointer(def));
        if (is_storage_buffer(c->m, ir_def(c->m, found->root)))
            VEC_PUSH(&c->scratch, &found->buffer_loads, value);
        return true;
    case SpvOpCompositeExtract:
        if (!trace(c, ir_composite(def), depth, found))
            return false;
        for (uint32_t i = IR_EXTRACT_INDEX; i < def->count; i++)
            VEC_PUSH(&c->scratch, &found->path, (place_index){.literal = def->ops[i]});
        return true;
    case SpvOpINotEqual:
        return opt_read_splat(c, ir_right(def), &zero) && !zero && trace(c, ir_left(def), depth, found);
    case SpvOpCopyLogical:
    case SpvOpCopyObject:
        return trace(c, ir_source(def), depth, found);
    case SpvOpCompositeConstruct:
        return trace_members(c, def, depth, found);
    default:
        return false;
    }
}

bool place_of_value(pass_context *c, ir_id value, place *found)
{
    return trace(c, value, 0, found);
}

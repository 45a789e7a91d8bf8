/* Long vectors in uniform blocks and push constants, where they cannot become arrays: the first wants a
 * stride of 16, and the second an index that is the same in every lane. Each component becomes a member
 * instead.
 *
 *   Before:  struct { <5 x f32> v; f32 after; }      After:  struct { f32 v, v_1, v_2, v_3, v_4; f32 after; }
 *
 * An element of an array becomes a struct of such members. Both kinds of memory are only read, so each load
 * is made again from its variable, and gives a value of the type that it had. */
#include "analysis/origin.h"
#include "long_vector/quantity.h"
#include "lower/long_vectors/steps.h"

enum { MOST_LOADED_PARTS = 1 << 16 };

typedef struct {
    lowering *c;
    map flat_types;
    map first_members; /* For a struct and one of its members, the index in the flat struct, plus 1. */
    bool non_uniform;  /* The load being made again. */
    uint32_t parts;
} flattening;

/* An object of `type`, as it was declared. A vector is the members of `pointer` from `first` on. */
typedef struct {
    ir_id pointer, type;
    uint32_t first;
} place;

static ir_id flat_type(flattening *f, ir_id type);

static ir_id add_struct(ir_module *m, const u32_vec *members)
{
    return ir_insert(m, &m->sections[IR_GLOBALS], NULL, SpvOpTypeStruct, 0, ir_new_id(m), members->items,
                     members->count)
        ->id;
}

static void append_member(flattening *f, ir_id type, u32_vec *members)
{
    const ir_module *m = f->c->m;
    bool is_vector = lv_is_vector_type(m, type);
    ir_id flat = is_vector ? ir_scalar_type(m, type) : flat_type(f, type);
    for (uint32_t i = 0; i < (is_vector ? quantity_length(m, type).constant : 1); i++)
        VEC_PUSH(&f->c->arena, members, flat);
}

static uint32_t first_member(const flattening *f, ir_id type, uint32_t member)
{
    return map_get(&f->first_members, map_pair(type, member)) - 1;
}

/* Each component takes the vector's name with a number, and its own offset. */
static void copy_member_annotation(flattening *f, const ir_inst *annotation, ir_id type, ir_id flat)
{
    ir_module *m = f->c->m;
    uint32_t member = annotation->ops[1];
    ir_id member_type = ir_member_type(m, type, member);
    uint32_t count = lv_is_vector_type(m, member_type) ? quantity_length(m, member_type).constant : 1;
    for (uint32_t i = 0; i < count; i++) {
        u32_vec ops = {0};
        u32_vec_append(&f->c->arena, &ops, WORDS(flat, first_member(f, type, member) + i));
        if (i && annotation->op == SpvOpMemberName)
            ir_push_string(&f->c->arena, &ops,
                           arena_printf(&f->c->arena, "%s_%u", ir_string(annotation, 2), i));
        else
            u32_vec_append(&f->c->arena, &ops, annotation->ops + 2, annotation->count - 2);
        if (ir_decoration_in(annotation) == SpvDecorationOffset)
            ops.items[ops.count - 1] += i * ir_width(m, member_type) / 8;
        ir_insert(m, annotation->list, NULL, (SpvOp)annotation->op, 0, 0, ops.items, ops.count);
    }
}

static ir_id flat_struct(flattening *f, const ir_inst *def)
{
    ir_module *m = f->c->m;
    u32_vec members = {0};
    for (uint32_t i = 0; i < def->count; i++) {
        map_put(&f->c->arena, &f->first_members, map_pair(def->id, i), members.count + 1);
        append_member(f, def->ops[i], &members);
    }
    if (members.count == def->count && memcmp(members.items, def->ops, def->count * sizeof *def->ops) == 0)
        return def->id;
    ir_id flat = add_struct(m, &members);
    IR_EACH_ANNOTATION(use, m, def->id) {
        SpvOp op = (SpvOp)use->user->op;
        if (op == SpvOpMemberDecorate || op == SpvOpMemberDecorateString || op == SpvOpMemberName)
            copy_member_annotation(f, use->user, def->id, flat);
        else
            ir_copy_annotation(m, use->user, flat);
    }
    return flat;
}

static ir_id flat_vector(flattening *f, ir_id type)
{
    ir_module *m = f->c->m;
    u32_vec members = {0};
    append_member(f, type, &members);
    ir_id flat = add_struct(m, &members);
    VEC_EACH(i, &members)
        ir_decorate_member(m, flat, i, SpvDecorationOffset, WORDS(i * ir_width(m, type) / 8));
    return flat;
}

static ir_id flat_array(flattening *f, const ir_inst *def)
{
    ir_module *m = f->c->m;
    uint32_t ops[] = {flat_type(f, ir_element_type(def)), ir_word(def, IR_LENGTH_ID)};
    if (ops[0] == ir_element_type(def))
        return def->id;
    ir_id flat =
        ir_insert(m, &m->sections[IR_GLOBALS], NULL, (SpvOp)def->op, 0, ir_new_id(m), ops, def->count)->id;
    ir_copy_annotations(m, def->id, flat);
    return flat;
}

/* The type itself if it holds no long vector. This recurses only as deep as types nest. */
static ir_id flat_type(flattening *f, ir_id type)
{
    const ir_module *m = f->c->m;
    ir_id flat = map_get(&f->flat_types, type);
    if (flat)
        return flat;
    if (lv_is_vector_type(m, type) && quantity_length(m, type).id) {
        ir_error(f->c->m, DIAG_ILLEGAL, ir_def(m, type),
                 "a vector in a block cannot have a specialized length");
        diag_hint(m->diag, "freeze the length with --spec-const");
        return type;
    }
    flat = lv_is_vector_type(m, type)             ? flat_vector(f, type)
           : ir_op_of(m, type) == SpvOpTypeStruct ? flat_struct(f, ir_def(m, type))
           : ir_is_array(m, type)                 ? flat_array(f, ir_def(m, type))
                                                  : type;
    map_put(&f->c->arena, &f->flat_types, type, flat);
    return flat;
}

static place step_to(flattening *f, place p, ir_id index)
{
    ir_module *m = f->c->m;
    ir_id type = ir_indexed_type(m, p.type, index);
    uint32_t member = 0;
    bool is_flattened = ir_op_of(m, p.type) == SpvOpTypeStruct || lv_is_vector_type(m, p.type);
    if (is_flattened && ir_const_u32_value(m, index, &member)) {
        member = lv_is_vector_type(m, p.type) ? p.first + member : first_member(f, p.type, member);
        if (lv_is_vector_type(m, type))
            return (place){p.pointer, type, member};
        index = ir_const_u32(m, member);
    }
    ir_id pointer = ir_access_chain(&f->c->b, p.pointer, &index, 1);
    if (f->non_uniform)
        ir_decorate(m, pointer, SpvDecorationNonUniform, NULL, 0);
    return (place){pointer, type, 0};
}

/* 0 where there are too many parts to list. */
static ir_id read_place(flattening *f, place p)
{
    lowering *c = f->c;
    if (flat_type(f, p.type) == p.type)
        return ir_load(&c->b, p.pointer);
    uint32_t count = quantity_length(c->m, p.type).constant;
    f->parts += lv_min(count, MOST_LOADED_PARTS);
    if (!count || f->parts >= MOST_LOADED_PARTS)
        return 0;
    ir_id *parts = ARENA_ARRAY(&c->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++) {
        parts[i] = read_place(f, step_to(f, p, ir_const_u32(c->m, i)));
        if (!parts[i])
            return 0;
    }
    return ir_construct(&c->b, p.type, parts, count);
}

static ir_id read_path(flattening *f, place p, const u32_vec *path)
{
    lowering *c = f->c;
    VEC_EACH(i, path) {
        uint32_t component;
        ir_id index = path->items[i];
        if (lv_is_vector_type(c->m, p.type) && (!ir_const_u32_value(c->m, index, &component) ||
                                                component >= quantity_length(c->m, p.type).constant)) {
            ir_id vector = read_place(f, p);
            return vector
                       ? lv_binary(c, SpvOpVectorExtractDynamic, ir_scalar_type(c->m, p.type), vector, index)
                       : 0;
        }
        p = step_to(f, p, index);
    }
    return read_place(f, p);
}

static bool read_again(flattening *f, ir_inst *reader, ir_id declared)
{
    lowering *c = f->c;
    c->inst = reader;
    if (reader->op != SpvOpLoad && reader->op != SpvOpCopyMemory)
        return LV_REFUSE(c, "a block that holds a long vector can only be loaded from");
    c->b = ir_before(c->m, reader);
    pointer_origin origin = origin_of(c->m, &c->arena, reader->ops[reader->op == SpvOpCopyMemory]);
    f->non_uniform = origin.non_uniform;
    f->parts = 0;
    ir_id value = read_path(f, (place){origin.root->id, declared, 0}, &origin.path);
    if (!value)
        return ir_error(c->m, DIAG_LIMIT, reader, "this loads more than %d parts of a block at once",
                        MOST_LOADED_PARTS);
    if (reader->op == SpvOpLoad) {
        ir_supersede(c->m, reader, value);
    } else {
        ir_store(&c->b, ir_pointer(reader), value);
        ir_remove(c->m, reader);
    }
    return true;
}

static bool flatten_variable(flattening *f, ir_inst *variable)
{
    lowering *c = f->c;
    ir_id declared = ir_pointee(c->m, variable->type);
    ir_id flat = flat_type(f, declared);
    if (flat == declared || ir_failed(c->m))
        return flat == declared && !ir_failed(c->m);
    ir_inst_vec pointers = {0}, readers = {0};
    VEC_PUSH(&c->arena, &pointers, variable);
    VEC_EACH(i, &pointers) {
        IR_EACH_USE(use, c->m, pointers.items[i]->id) {
            if (ir_is_access_chain(use->user) || use->user->op == SpvOpCopyObject)
                VEC_PUSH(&c->arena, &pointers, use->user);
            else if (ir_block_of(use->user) && !ir_is_debug(c->m, use->user))
                VEC_PUSH(&c->arena, &readers, use->user);
        }
    }
    ir_set_type(c->m, variable, ir_type_pointer(c->m, ir_storage_class(variable), flat));
    VEC_EACH(i, &readers)
        if (!read_again(f, readers.items[i], declared))
            return false;
    while (pointers.count > 1)
        ir_discard(c->m, VEC_POP(&pointers));
    return true;
}

static bool is_read_only_block(const ir_module *m, const ir_inst *variable)
{
    SpvStorageClass storage = ir_storage_class(variable);
    return (storage == SpvStorageClassUniform || storage == SpvStorageClassPushConstant) &&
           ir_find_decoration(m, ir_without_arrays(m, ir_pointee(m, variable->type)), SpvDecorationBlock);
}

bool flatten_uniform_blocks(lowering *c)
{
    flattening f = {.c = c};
    IR_EACH(inst, &c->m->sections[IR_GLOBALS])
        if (inst->op == SpvOpVariable && is_read_only_block(c->m, inst) && !flatten_variable(&f, inst))
            return false;
    return true;
}

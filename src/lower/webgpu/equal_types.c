/* Merges the types that differ only in their ids and names. Tint takes such structs for one type in some
 * places and for two in others, and then refuses its own translation.
 *
 * Leaves: blocks, whose names stand for their buffers; and any module from SPIR-V 1.4 on, where an
 * OpCopyLogical needs two types. */
#include "lower/webgpu/webgpu.h"

static bool may_have_twin(const ir_module *m, const ir_inst *type)
{
    if (type->op == SpvOpTypePointer)
        return ir_storage_class(type) != SpvStorageClassPhysicalStorageBuffer;
    return type->op == SpvOpTypeFunction || ir_is_array(m, type->id) ||
           (type->op == SpvOpTypeStruct && !ir_find_decoration(m, type->id, SpvDecorationBlock) &&
            !ir_find_decoration(m, type->id, SpvDecorationBufferBlock));
}

/* Numbers that are equal for equal decorations, in order. */
static u32_vec decoration_numbers(pass_context *c, interner *seen, ir_id type)
{
    u32_vec numbers = {0};
    for (const ir_use *use = ir_first_annotation(c->m, type); use; use = use->next) {
        const ir_inst *annotation = use->user;
        if (ir_decoration_in(annotation) == SpvDecorationMax)
            continue;
        uint32_t *words = arena_copy(&c->scratch, annotation->ops, annotation->count, sizeof *words);
        words[IR_ANNOTATED] = annotation->op;
        uint32_t number = interner_add(&c->scratch, seen, words, annotation->count);
        VEC_PUSH(&c->scratch, &numbers, number);
    }
    u32_vec_sort(&numbers);
    return numbers;
}

/* A type is met after its members, which are merged by then. */
static void merge_types(pass_context *c)
{
    ir_module *m = c->m;
    ir_sort_globals(m);
    interner decorations = {0}, types = {0};
    u32_vec first_of = {0}; /* By a type's number, less one. */
    IR_EACH_SAFE(type, &m->sections[IR_GLOBALS]) {
        if (!ir_is_type(type) || !may_have_twin(m, type))
            continue;
        u32_vec key = decoration_numbers(c, &decorations, type->id);
        u32_vec_append(&c->scratch, &key, type->ops, type->count);
        u32_vec_append(&c->scratch, &key, WORDS(type->op, type->count));
        uint32_t number = interner_add(&c->scratch, &types, key.items, key.count);
        if (number > first_of.count) {
            VEC_PUSH(&c->scratch, &first_of, type->id);
        } else {
            ir_replace(m, type, first_of.items[number - 1]);
            m->rewrites++;
        }
    }
}

static bool applies(const pass_context *c)
{
    return is_shader(c) && c->m->version < SPIRV_VERSION(1, 4);
}

const pass pass_equal_types = {
    {"equal-types", NULL, "merges the structs that differ only in their names"},
    .selection = PASS_ON_REQUEST,
    .applies = applies,
    .run = merge_types,
};

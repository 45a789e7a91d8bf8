#include "ir/ir.h"

static bool is_decoration(const ir_inst *annotation)
{
    return annotation->op != SpvOpName && annotation->op != SpvOpMemberName;
}

static bool decorates_whole(const ir_inst *annotation)
{
    return annotation->op == SpvOpDecorate || annotation->op == SpvOpDecorateId ||
           annotation->op == SpvOpDecorateString;
}

ir_inst *ir_find_decoration(const ir_module *m, ir_id id, SpvDecoration decoration)
{
    IR_EACH_ANNOTATION(annotation, m, id)
        if (decorates_whole(annotation->user) && ir_decoration_kind(annotation->user) == (uint32_t)decoration)
            return annotation->user;
    return NULL;
}

static bool decorates_member(const ir_inst *annotation, ir_id type, uint32_t member, SpvDecoration decoration)
{
    return is_decoration(annotation) && !decorates_whole(annotation) && ir_annotated(annotation) == type &&
           ir_annotated_member(annotation) == member &&
           ir_member_decoration(annotation) == (uint32_t)decoration;
}

static uint64_t member_key(ir_id type, uint32_t member, uint32_t decoration)
{
    return hash_words(0, WORDS(type, member, decoration));
}

void ir_index_member_decoration(ir_module *m, const ir_inst *annotation)
{
    if ((annotation->op != SpvOpMemberDecorate && annotation->op != SpvOpMemberDecorateString) ||
        !map_get(&m->member_index, ir_annotated(annotation)))
        return;
    VEC_PUSH(&m->arena, &m->indexed_members, (ir_inst *)annotation);
    map_put(&m->arena, &m->member_index,
            member_key(ir_annotated(annotation), ir_annotated_member(annotation),
                       ir_member_decoration(annotation)),
            m->indexed_members.count);
}

/* Searching the list for each member of a long struct would be quadratic. The index is a cache: the key of a
 * type is there once all its decorations are, and an entry that an edit has outdated sends the search back to
 * the list. */
static void index_members(ir_module *m, ir_id type)
{
    map_put(&m->arena, &m->member_index, type, 1);
    IR_EACH_ANNOTATION(annotation, m, type)
        ir_index_member_decoration(m, annotation->user);
}

ir_inst *ir_find_member_decoration(const ir_module *m, ir_id type, uint32_t member, SpvDecoration decoration)
{
    enum { LONG_STRUCT = 64 };
    if (ir_def(m, type)->count >= LONG_STRUCT) {
        if (!map_get(&m->member_index, type))
            index_members((ir_module *)m, type);
        uint32_t number = map_get(&m->member_index, member_key(type, member, decoration));
        ir_inst *found = number ? m->indexed_members.items[number - 1] : NULL;
        if (!found || (!ir_is_removed(found) && decorates_member(found, type, member, decoration)))
            return found;
    }
    IR_EACH_ANNOTATION(annotation, m, type)
        if (decorates_member(annotation->user, type, member, decoration))
            return annotation->user;
    return NULL;
}

bool ir_decoration_literal(const ir_module *m, ir_id id, SpvDecoration decoration, uint32_t *value)
{
    const ir_inst *found = ir_find_decoration(m, id, decoration);
    if (found)
        *value = ir_word(found, IR_DECORATION_VALUE);
    return found;
}

bool ir_member_decoration_literal(const ir_module *m, ir_id type, uint32_t member, SpvDecoration decoration,
                                  uint32_t *value)
{
    const ir_inst *found = ir_find_member_decoration(m, type, member, decoration);
    if (found)
        *value = ir_word(found, IR_MEMBER_DECORATION + 1);
    return found;
}

bool ir_has_decorations(const ir_module *m, ir_id id)
{
    IR_EACH_ANNOTATION(annotation, m, id)
        if (is_decoration(annotation->user))
            return true;
    return false;
}

bool ir_is_linked(const ir_module *m, ir_id id)
{
    return ir_find_decoration(m, id, SpvDecorationLinkageAttributes);
}

SpvDecoration ir_decoration_in(const ir_inst *annotation)
{
    if (!ir_op_has(annotation->op, IR_OP_ANNOTATION) || !is_decoration(annotation))
        return SpvDecorationMax;
    return (SpvDecoration)annotation->ops[decorates_whole(annotation) ? 1 : 2];
}

static void add_decoration(ir_module *m, SpvOp op, const uint32_t *head, uint32_t head_count,
                           const uint32_t *params, uint32_t count)
{
    u32_vec words = {0};
    u32_vec_append(&m->arena, &words, head, head_count);
    u32_vec_append(&m->arena, &words, params, count);
    ir_insert(m, &m->sections[IR_DECORATIONS], NULL, op, 0, 0, words.items, words.count);
}

void ir_decorate(ir_module *m, ir_id id, SpvDecoration decoration, const uint32_t *params, uint32_t count)
{
    if (!ir_find_decoration(m, id, decoration))
        add_decoration(m, SpvOpDecorate, WORDS(id, decoration), params, count);
}

void ir_decorate_member(ir_module *m, ir_id type, uint32_t member, SpvDecoration decoration,
                        const uint32_t *params, uint32_t count)
{
    if (!ir_find_member_decoration(m, type, member, decoration))
        add_decoration(m, SpvOpMemberDecorate, WORDS(type, member, decoration), params, count);
}

void ir_undecorate(ir_module *m, ir_id id, SpvDecoration decoration)
{
    for (const ir_use *annotation = ir_first_annotation(m, id), *next; annotation; annotation = next) {
        next = annotation->next;
        if (ir_decoration_in(annotation->user) == decoration)
            ir_remove(m, annotation->user);
    }
}

void ir_copy_annotation(ir_module *m, const ir_inst *annotation, ir_id to)
{
    ir_set_operand(m, ir_insert_copy(m, annotation->list, NULL, annotation, 0, NULL), IR_ANNOTATED, to);
}

void ir_copy_decoration(ir_module *m, ir_id from, ir_id to, SpvDecoration decoration)
{
    const ir_inst *annotation = ir_find_decoration(m, from, decoration);
    if (annotation && !ir_find_decoration(m, to, decoration))
        ir_copy_annotation(m, annotation, to);
}

static bool has_same_annotation(const ir_module *m, ir_id id, const ir_inst *other)
{
    IR_EACH_ANNOTATION(annotation, m, id) {
        const ir_inst *user = annotation->user;
        if (user->op == other->op &&
            (user->op == SpvOpName || (user->count == other->count &&
                                       memcmp(user->ops + IR_DECORATION_KIND, other->ops + IR_DECORATION_KIND,
                                              (user->count - 1U) * sizeof *user->ops) == 0)))
            return true;
    }
    return false;
}

static void copy_annotations(ir_module *m, ir_id from, ir_id to, bool with_names)
{
    bool had_annotations = ir_first_annotation(m, to);
    /* The list runs from the newest, so walk it backward to keep the order. */
    const ir_use *annotation = ir_first_annotation(m, from);
    while (annotation && annotation->next)
        annotation = annotation->next;
    for (; annotation; annotation = annotation->prev)
        if ((with_names || is_decoration(annotation->user)) &&
            !(had_annotations && has_same_annotation(m, to, annotation->user)))
            ir_copy_annotation(m, annotation->user, to);
}

void ir_copy_decorations(ir_module *m, ir_id from, ir_id to)
{
    copy_annotations(m, from, to, false);
}

void ir_copy_annotations(ir_module *m, ir_id from, ir_id to)
{
    copy_annotations(m, from, to, true);
}

static ir_inst *find_name(const ir_module *m, ir_id id)
{
    IR_EACH_ANNOTATION(annotation, m, id)
        if (annotation->user->op == SpvOpName)
            return annotation->user;
    return NULL;
}

const char *ir_name(const ir_module *m, ir_id id)
{
    const ir_inst *name = find_name(m, id);
    return name ? ir_string(name, 1) : NULL;
}

void ir_set_name(ir_module *m, ir_id id, const char *name)
{
    u32_vec words = {0};
    VEC_PUSH(&m->arena, &words, id);
    ir_push_string(&m->arena, &words, name);
    ir_inst *old = find_name(m, id);
    if (old)
        ir_remove(m, old);
    ir_insert(m, &m->sections[IR_NAMES], NULL, SpvOpName, 0, 0, words.items, words.count);
}

void ir_push_string(arena *a, u32_vec *words, const char *text)
{
    size_t length = strlen(text);
    for (size_t at = 0; at <= length; at += sizeof(uint32_t)) {
        uint32_t word = 0;
        memcpy(&word, text + at, length - at < sizeof word ? length - at : sizeof word);
        VEC_PUSH(a, words, word);
    }
}

void ir_supersede(ir_module *m, ir_inst *inst, ir_id value)
{
    ir_copy_annotations(m, inst->id, value);
    ir_replace(m, inst, value);
}

#include "ir/notes.h"

#include "ir/edit.h"
#include "ir/kinds.h"

#include <string.h>

static bool is_decoration(const ir_inst *note)
{
    return note->op != SpvOpName && note->op != SpvOpMemberName;
}

static bool decorates_whole(const ir_inst *note)
{
    return note->op == SpvOpDecorate || note->op == SpvOpDecorateId || note->op == SpvOpDecorateString;
}

ir_inst *ir_find_decoration(const ir_module *m, ir_id id, SpvDecoration decoration)
{
    IR_EACH_NOTE(note, m, id)
        if (decorates_whole(note->user) && note->user->ops[1] == (uint32_t)decoration)
            return note->user;
    return NULL;
}

ir_inst *ir_find_member_decoration(const ir_module *m, ir_id type, uint32_t member, SpvDecoration decoration)
{
    IR_EACH_NOTE(note, m, type) {
        ir_inst *user = note->user;
        if (is_decoration(user) && !decorates_whole(user) && user->ops[1] == member &&
            user->ops[2] == (uint32_t)decoration)
            return user;
    }
    return NULL;
}

bool ir_has_decorations(const ir_module *m, ir_id id)
{
    IR_EACH_NOTE(note, m, id)
        if (is_decoration(note->user))
            return true;
    return false;
}

bool ir_is_linked(const ir_module *m, ir_id id)
{
    return ir_find_decoration(m, id, SpvDecorationLinkageAttributes);
}

SpvDecoration ir_decoration_in(const ir_inst *note)
{
    if (!ir_is_note(note->op) || !is_decoration(note))
        return SpvDecorationMax;
    return (SpvDecoration)note->ops[decorates_whole(note) ? 1 : 2];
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
    for (const ir_use *note = ir_first_note(m, id), *next; note; note = next) {
        next = note->next;
        if (ir_decoration_in(note->user) == decoration)
            ir_remove(m, note->user);
    }
}

static void copy_note(ir_module *m, const ir_inst *note, ir_id to)
{
    ir_set_operand(m, ir_insert_copy(m, note->list, NULL, note, 0, NULL), 0, to);
}

void ir_copy_decoration(ir_module *m, ir_id from, ir_id to, SpvDecoration decoration)
{
    const ir_inst *note = ir_find_decoration(m, from, decoration);
    if (note && !ir_find_decoration(m, to, decoration))
        copy_note(m, note, to);
}

static bool has_same_note(const ir_module *m, ir_id id, const ir_inst *other)
{
    IR_EACH_NOTE(note, m, id) {
        const ir_inst *user = note->user;
        if (user->op == other->op &&
            (user->op == SpvOpName ||
             (user->count == other->count &&
              memcmp(user->ops + 1, other->ops + 1, (user->count - 1U) * sizeof *user->ops) == 0)))
            return true;
    }
    return false;
}

static void copy_notes(ir_module *m, ir_id from, ir_id to, bool with_names)
{
    bool had_notes = ir_first_note(m, to);
    /* The list runs from the newest, so walk it backward to keep the order. */
    const ir_use *note = ir_first_note(m, from);
    while (note && note->next)
        note = note->next;
    for (; note; note = note->prev)
        if ((with_names || is_decoration(note->user)) && !(had_notes && has_same_note(m, to, note->user)))
            copy_note(m, note->user, to);
}

void ir_copy_decorations(ir_module *m, ir_id from, ir_id to)
{
    copy_notes(m, from, to, false);
}

void ir_copy_notes(ir_module *m, ir_id from, ir_id to)
{
    copy_notes(m, from, to, true);
}

static ir_inst *find_name(const ir_module *m, ir_id id)
{
    IR_EACH_NOTE(note, m, id)
        if (note->user->op == SpvOpName)
            return note->user;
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

static void apply_group_to_member(ir_module *m, ir_id group, ir_id type, uint32_t member)
{
    IR_EACH_NOTE(note, m, group) {
        const ir_inst *user = note->user;
        if (user->op == SpvOpDecorate || user->op == SpvOpDecorateString)
            add_decoration(m, user->op == SpvOpDecorate ? SpvOpMemberDecorate : SpvOpMemberDecorateString,
                           WORDS(type, member), user->ops + 1, user->count - 1U);
    }
}

void ir_flatten_decoration_groups(ir_module *m)
{
    ir_inst_vec spent = {0};
    IR_EACH(inst, &m->sections[IR_DECORATIONS]) {
        if (inst->op == SpvOpGroupDecorate) {
            for (uint32_t i = 1; i < inst->count; i++)
                ir_copy_decorations(m, inst->ops[0], inst->ops[i]);
        } else if (inst->op == SpvOpGroupMemberDecorate) {
            for (uint32_t i = 1; i < inst->count; i += 2)
                apply_group_to_member(m, inst->ops[0], inst->ops[i], inst->ops[i + 1]);
        } else if (inst->op != SpvOpDecorationGroup) {
            continue;
        }
        VEC_PUSH(&m->arena, &spent, inst);
    }
    VEC_EACH(i, &spent)
        ir_remove(m, spent.items[i]);
}

void ir_supersede(ir_module *m, ir_inst *inst, ir_id value)
{
    ir_copy_notes(m, inst->id, value);
    ir_replace(m, inst, value);
}

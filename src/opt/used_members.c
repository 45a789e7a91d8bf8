#include "opt/used_members.h"

enum { MOST_DEPTH = 16 };

typedef struct {
    uint32_t indices[MOST_DEPTH], count;
} member_path;

static bool only_takes_apart(pass_context *c, ir_id value, uint32_t depth)
{
    if (depth > MOST_DEPTH || !is_aggregate(c->m, ir_type_of(c->m, value)) || !opt_peek(c, value)->id)
        return false;
    IR_EACH_USE(use, c->m, value) {
        const ir_inst *user = use->user;
        bool is_part =
            user->op == SpvOpCompositeExtract && user->count > 1 && depth + user->count <= MOST_DEPTH;
        if (!is_part && !ir_is_debug_info(c->m, user) &&
            !(user->op == SpvOpCopyLogical && only_takes_apart(c, user->id, depth + 1)))
            return false;
    }
    return true;
}

static void add_use(used_members *used, ir_inst *extract, const member_path *path, uint32_t taken)
{
    pass_context *c = used->c;
    uint32_t known = used_member_count(used);
    uint32_t member = interner_add(&c->scratch, &used->paths, path->indices, path->count);
    if (member > known)
        used->scalars += count_scalars(c->m, used_member_type(used, known));
    VEC_PUSH(&c->scratch, &used->uses, (member_use){extract, member, taken});
}

static void add_uses(used_members *used, ir_id value, const member_path *above, uint32_t depth)
{
    pass_context *c = used->c;
    IR_EACH_USE(use, c->m, value) {
        ir_inst *user = use->user;
        if (ir_is_debug_info(c->m, user))
            continue;
        member_path path = *above;
        for (ir_id type = ir_type_of(c->m, value);
             path.count - above->count + 1 < user->count && is_aggregate(c->m, type);) {
            uint32_t index = user->ops[IR_EXTRACT_INDEX + path.count - above->count];
            path.indices[path.count++] = index;
            type = ir_member_type(c->m, type, index);
        }
        uint32_t below = depth + (user->op == SpvOpCopyLogical ? 1 : user->count - 1U);
        if (only_takes_apart(c, user->id, below)) {
            VEC_PUSH(&c->scratch, &used->between, user);
            add_uses(used, user->id, &path, below);
        } else {
            add_use(used, user, &path, path.count - above->count);
        }
    }
}

bool find_used_members(used_members *used, ir_id value)
{
    if (!only_takes_apart(used->c, value, 0))
        return false;
    add_uses(used, value, &(member_path){0}, 0);
    return true;
}

ir_id used_member_type(const used_members *used, uint32_t i)
{
    word_span path = interner_get(&used->paths, i + 1);
    return ir_type_at(used->c->m, used->type, path.words, path.count);
}

ir_id extract_used_member(ir_builder *b, const used_members *used, uint32_t i, ir_id whole)
{
    word_span path = interner_get(&used->paths, i + 1);
    return ir_extract(b, whole, path.words, path.count);
}

void replace_used_members(used_members *used, const ir_id *values)
{
    ir_module *m = used->c->m;
    VEC_EACH(i, &used->uses) {
        const member_use *use = &used->uses.items[i];
        ir_inst *extract = use->extract;
        ir_id value = values[use->member - 1];
        if (use->taken + 1 < extract->count) {
            ir_erase_operands(m, extract, IR_EXTRACT_INDEX, use->taken);
            ir_set_operand(m, extract, IR_COMPOSITE, value);
        } else if (ir_type_of(m, value) != extract->type) {
            ir_rewrite(m, extract, SpvOpCopyLogical, extract->type, &value, 1);
        } else {
            replace_value(m, extract, value);
        }
    }
    VEC_EACH(i, &used->between)
        ir_discard(m, used->between.items[i]);
    used->uses.count = used->between.count = 0;
}

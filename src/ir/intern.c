/* One table finds types, constants and undefs by their words and decorations. Entries are checked when they
 * are found, so one that an edit has outdated does no harm. */
#include "ir/ir.h"

typedef struct {
    SpvOp op;
    ir_id type;
    const uint32_t *ops;
    uint32_t count;
    uint64_t decorations; /* The sum of their hashes, so that their order does not matter. */
} global_key;

static uint64_t hash_decorations(const ir_module *m, const ir_inst *inst)
{
    if (!ir_first_annotation(m, inst->id))
        return 0;
    /* The other types may be declared only once, however they are decorated. */
    bool may_repeat = !ir_is_type(inst) || inst->op == SpvOpTypeStruct || ir_is_array(m, inst->id) ||
                      ir_is_pointer(m, inst->id);
    uint64_t sum = 0;
    IR_EACH_ANNOTATION(annotation, m, inst->id) {
        const ir_inst *user = annotation->user;
        if (may_repeat && ir_class(user) == GRAMMAR_CLASS_ANNOTATION)
            sum += hash_words(user->op, user->ops + IR_DECORATION_KIND, user->count - 1U);
    }
    return sum;
}

static bool matches(const ir_module *m, const ir_inst *inst, const global_key *key)
{
    return inst->op == key->op && inst->type == key->type && inst->count == key->count &&
           (!key->count || memcmp(inst->ops, key->ops, key->count * sizeof *key->ops) == 0) &&
           hash_decorations(m, inst) == key->decorations;
}

static uint64_t hash_key(const global_key *key)
{
    return hash_words(map_pair(key->op, key->type), key->ops, key->count) + key->decorations;
}

static ir_id find(const ir_module *m, const global_key *key)
{
    ir_id id = map_get(&m->interned, hash_key(key));
    return id && matches(m, ir_def(m, id), key) ? id : 0;
}

static bool is_shareable(const ir_module *m, const ir_inst *inst)
{
    if (ir_is_spec_scalar(inst))
        return false;
    return ir_is_type(inst) || ir_is_constant(inst) || inst->op == SpvOpUndef ||
           ir_is_debug_op(m, inst, DEBUG_OP(InfoNone));
}

void ir_register_global(ir_module *m, const ir_inst *inst)
{
    if (!is_shareable(m, inst))
        return;
    global_key key = {(SpvOp)inst->op, inst->type, inst->ops, inst->count, hash_decorations(m, inst)};
    if (!find(m, &key))
        map_put(&m->arena, &m->interned, hash_key(&key), inst->id);
}

static ir_id look_up(ir_module *m, const global_key *key)
{
    if (!m->interned_is_built) {
        m->interned_is_built = true;
        IR_EACH(inst, &m->sections[IR_GLOBALS])
            ir_register_global(m, inst);
    }
    return find(m, key);
}

static ir_inst *add_global(ir_module *m, const global_key *key)
{
    return ir_insert(m, &m->sections[IR_GLOBALS], NULL, key->op, key->type, ir_new_id(m), key->ops,
                     key->count);
}

ir_id ir_intern(ir_module *m, SpvOp op, ir_id type, const uint32_t *ops, uint32_t count)
{
    global_key key = {op, type, ops, count, 0};
    ir_id id = look_up(m, &key);
    return id ? id : add_global(m, &key)->id;
}

ir_id ir_intern_decorated(ir_module *m, SpvOp op, const uint32_t *ops, uint32_t count,
                          const ir_decoration *decorations, uint32_t decoration_count)
{
    global_key key = {op, 0, ops, count, 0};
    for (uint32_t i = 0; i < decoration_count; i++) {
        const ir_decoration *d = &decorations[i];
        uint32_t words[] = {d->member, d->decoration, d->value};
        key.decorations += d->member == IR_NO_MEMBER
                               ? hash_words(SpvOpDecorate, words + 1, 1U + d->has_value)
                               : hash_words(SpvOpMemberDecorate, words, 2U + d->has_value);
    }
    ir_id id = look_up(m, &key);
    if (id)
        return id;
    const ir_inst *type = add_global(m, &key);
    for (uint32_t i = 0; i < decoration_count; i++) {
        const ir_decoration *d = &decorations[i];
        if (d->member == IR_NO_MEMBER)
            ir_decorate(m, type->id, d->decoration, &d->value, d->has_value);
        else
            ir_decorate_member(m, type->id, d->member, d->decoration, &d->value, d->has_value);
    }
    ir_register_global(m, type);
    return type->id;
}

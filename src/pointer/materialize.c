/* The types and values that access paths become. */
#include "pointer/rewriter.h"

#include "pointer/indices.h"

ir_id lowered_type(rewriter *r, ir_id type)
{
    ir_module *m = r->m;
    if (!policy_leaves(r->f->policy, type))
        return type;
    if (policy_is_leaf(r->f->policy, type))
        return packed_type(m, r->stored_length);
    ir_id lowered = map_get(&r->lowered_types, type);
    if (lowered)
        return lowered;
    const ir_inst *def = ir_def(m, type);
    uint32_t *ops = arena_copy(&r->arena, def->ops, def->count, sizeof *ops);
    for (uint32_t i = 0; i < (def->op == SpvOpTypeStruct ? def->count : 1U); i++)
        ops[i] = lowered_type(r, ops[i]);
    lowered = ir_insert(m, def->list, NULL, (SpvOp)def->op, 0, ir_new_id(m), ops, def->count)->id;
    ir_copy_annotations(m, type, lowered);
    for (uint32_t i = 0; def->op == SpvOpTypeStruct && i < def->count; i++) {
        ir_inst *relaxed = ir_find_member_decoration(m, lowered, i, SpvDecorationRelaxedPrecision);
        if (relaxed && ops[i] != def->ops[i])
            ir_remove(m, relaxed);
    }
    map_put(r->f->arena, &r->lowered_types, type, lowered);
    return lowered;
}

void set_lowered_type(rewriter *r, ir_inst *inst, ir_id type)
{
    if (type != inst->type)
        ir_undecorate(r->m, inst->id, SpvDecorationRelaxedPrecision);
    ir_set_type(r->m, inst, type);
}

ir_id lowered_constant(rewriter *r, ir_id id)
{
    ir_module *m = r->m;
    const ir_inst *def = ir_def(m, id);
    /* A global has no dynamic indices, so nothing is emitted. */
    if (choice_find(r, id))
        return encode_for_memory(r, &(ir_builder){.m = m}, choice_of(r, id));
    if (!policy_leaves(r->f->policy, def->type))
        return id;
    ir_id lowered = map_get(&r->lowered_constants, id);
    if (lowered)
        return lowered;
    uint32_t *ops = arena_copy(&r->arena, def->ops, def->count, sizeof *ops);
    IR_EACH_ID_OPERAND(i, def)
        ops[i] = lowered_constant(r, ops[i]);
    lowered = ir_intern(m, (SpvOp)def->op, lowered_type(r, def->type), ops, def->count);
    map_put(r->f->arena, &r->lowered_constants, id, lowered);
    return lowered;
}

ir_id type_of_path(rewriter *r, path_id id, ir_id declared)
{
    const access_path *s = path_at(r->paths, id);
    if (s->is_handle)
        return s->target;
    if (s->type && !path_is_holder(r->paths, id))
        return s->type;
    ir_id pointee = ir_is_private_class(s->storage) ? lowered_type(r, s->target) : s->target;
    if (ir_storage_of(r->m, declared) == s->storage && ir_pointee(r->m, declared) == pointee)
        return declared;
    return ir_type_pointer(r->m, s->storage, pointee);
}

static bool is_step(const access_path *s)
{
    return s->op == PATH_MEMBER || s->op == PATH_FIXED || s->op == PATH_INDEX;
}

/* The operands of one access chain for all the steps that end in the access path. */
static void add_steps(rewriter *r, ir_builder *b, path_id id, const ir_id *indices, bool non_uniform,
                      u32_vec *ops)
{
    const access_path *s = path_at(r->paths, id);
    if (!is_step(s)) {
        ir_id base = materialize(r, b, id, indices, non_uniform);
        VEC_PUSH(&r->arena, ops, base);
        return;
    }
    add_steps(r, b, s->parent, indices, non_uniform, ops);
    VEC_PUSH(&r->arena, ops,
             s->op == PATH_INDEX   ? indices[s->index_count - 1]
             : s->op == PATH_FIXED ? s->word
                                   : ir_const_u32(r->m, s->word));
}

static SpvOp add_recipe(rewriter *r, ir_builder *b, const access_path *s, const ir_id *indices,
                        bool non_uniform, u32_vec *ops)
{
    word_span recipe = interner_get(&r->paths->recipes, s->word);
    uint32_t next = path_at(r->paths, s->parent)->index_count;
    for (uint32_t i = 1; i < recipe.count; i += 2) {
        ir_id operand = recipe.words[i + 1];
        if (recipe.words[i] == RECIPE_BASE) {
            operand = materialize(r, b, s->parent, indices, non_uniform);
        } else if (recipe.words[i] == RECIPE_INDICES) {
            operand = indices_join(b, recipe.words[i + 1], indices + next);
            next += indices_in_type(r->m, recipe.words[i + 1]);
        }
        VEC_PUSH(&r->arena, ops, operand);
    }
    return (SpvOp)recipe.words[0];
}

static SpvOp add_operands(rewriter *r, ir_builder *b, path_id id, const ir_id *indices, bool non_uniform,
                          u32_vec *ops)
{
    const access_path *s = path_at(r->paths, id);
    if (s->op == PATH_RECIPE)
        return add_recipe(r, b, s, indices, non_uniform, ops);
    if (is_step(s)) {
        add_steps(r, b, id, indices, non_uniform, ops);
        return SpvOpAccessChain;
    }
    VEC_PUSH(&r->arena, ops, materialize(r, b, s->parent, indices, non_uniform));
    if (s->op != PATH_SAMPLED)
        return s->op == PATH_LOAD ? SpvOpLoad : SpvOpImage;
    uint32_t first = path_at(r->paths, s->parent)->index_count;
    VEC_PUSH(&r->arena, ops, materialize(r, b, s->other, first ? indices + first : indices, non_uniform));
    return SpvOpSampledImage;
}

ir_id materialize(rewriter *r, ir_builder *b, path_id id, const ir_id *indices, bool non_uniform)
{
    const access_path *s = path_at(r->paths, id);
    if (s->op == PATH_PASSED)
        return r->roots.items[s->word];
    if (s->op == PATH_GLOBAL || s->op == PATH_LOCAL)
        return ir_renamed(&r->c->output_ids, s->word);
    u32_vec ops = {0};
    SpvOp op = add_operands(r, b, id, indices, non_uniform, &ops);
    ir_id value = ir_emit(b, op, type_of_path(r, id, 0), ops.items, ops.count);
    const access_path *root = path_at(r->paths, s->root);
    if (s->is_handle && root->op == PATH_GLOBAL)
        ir_copy_precision(r->m, root->word, value);
    if (s->non_uniform || (non_uniform && s->index_count))
        ir_decorate(r->m, value, SpvDecorationNonUniform, NULL, 0);
    return value;
}

/* The first half of rewriting a function. In reverse postorder, it works out the choice that each pointer and
 * handle is, and encodes as integers those that are merged, stored or passed. It adds no block. */
#include "pointer/rewriter.h"

#include "analysis/cfg.h"
#include "pointer/forms.h"
#include "pointer/indices.h"

static void replace_later(rewriter *r, ir_inst *inst, choice *p)
{
    p->non_uniform |= ir_find_decoration(r->m, inst->id, SpvDecorationNonUniform) != NULL;
    choice_set(r, inst->id, p);
    VEC_PUSH(&r->arena, &r->replaced, inst);
}

/* A direct value stays, with the type that its root gives it. */
static void settle(rewriter *r, ir_inst *inst, const fact *own, choice *p)
{
    if (!own->is_direct || p->count != 1) {
        replace_later(r, inst, p);
        return;
    }
    ir_id type = type_of_path(r, p->candidates[0].path, inst->type);
    if (inst->op == SpvOpCopyObject)
        type = ir_type_of(r->m, ir_source(inst));
    p->direct = inst->id;
    p->has_moved |= type != inst->type;
    p->non_uniform |= ir_find_decoration(r->m, inst->id, SpvDecorationNonUniform) != NULL;
    if (path_is_holder(r->paths, p->candidates[0].path))
        set_lowered_type(r, inst, type);
    else
        ir_set_type(r->m, inst, type);
    choice_set(r, inst->id, p);
}

/* ---- Derived pointers and handles. */

static ir_id move_index(rewriter *r, ir_builder *b, const ir_inst *chain, candidate base)
{
    ir_id index = last_index(r, b, base), steps = index_from_integer(b, ir_element(chain));
    ir_id u32 = ir_type_of(r->m, index);
    uint32_t size = map_get(&r->paths->step_sizes, map_pair(input_id(r, chain->id), base.path));
    if (size > 1)
        steps = IR_EMIT(b, SpvOpIMul, u32, steps, ir_const_u32(r->m, size));
    return IR_EMIT(b, SpvOpIAdd, u32, index, steps);
}

/* The last steps of `id` are the indices of `chain` up to operand `last`. */
static void add_indices(rewriter *r, const ir_inst *chain, uint32_t first, uint32_t last, path_id id,
                        u32_vec *indices)
{
    if (last < first)
        return;
    const access_path *s = path_at(r->paths, id);
    add_indices(r, chain, first, last - 1, s->parent, indices);
    if (s->op == PATH_INDEX)
        VEC_PUSH(&r->arena, indices, chain->ops[last]);
}

static candidate derive_candidate(rewriter *r, ir_builder *b, const ir_inst *inst, candidate base)
{
    path_id id = inst->op == SpvOpLoad && base.path
                     ? path_load(r->paths, base.path, inst->type)
                     : map_get(&r->f->derived, map_pair(input_id(r, inst->id), base.path));
    const access_path *from = path_at(r->paths, base.path), *to = path_at(r->paths, id);
    if (!id || (to->index_count <= from->index_count && !ir_is_ptr_access_chain(inst)))
        return (candidate){id, base.tag, base.indices};
    u32_vec indices = {0};
    u32_vec_append(&r->arena, &indices, base.indices, from->index_count);
    uint64_t element;
    if (ir_is_ptr_access_chain(inst) && !(ir_const_value(r->m, ir_element(inst), &element) && !element)) {
        indices.count -= from->op == PATH_INDEX;
        VEC_PUSH(&r->arena, &indices, move_index(r, b, inst, base));
    }
    if (ir_is_access_chain(inst) || ir_is_ptr_access_chain(inst)) {
        add_indices(r, inst, ir_first_index(inst), inst->count - 1U, id, &indices);
    } else {
        word_span recipe = interner_get(&r->paths->recipes, to->word);
        for (uint32_t i = 0; i < inst->count; i++)
            if (recipe.words[1 + 2 * i] == RECIPE_INDICES)
                indices_split(b, &r->arena, inst->ops[i], &indices);
    }
    return (candidate){id, base.tag, indices.items};
}

static choice *derive(rewriter *r, ir_inst *inst, const choice *base)
{
    ir_builder b = ir_before(r->m, inst);
    choice *p = choice_new(r, base->count);
    p->selector = base->selector;
    p->non_uniform = base->non_uniform;
    p->has_moved = base->has_moved;
    for (uint32_t i = 0; i < p->count; i++)
        p->candidates[i] = derive_candidate(r, &b, inst, base->candidates[i]);
    return p;
}

static ir_id number_candidates(rewriter *r, ir_builder *b, const choice *p, uint32_t step)
{
    ir_id *values = ARENA_ARRAY(&r->arena, ir_id, p->count);
    for (uint32_t i = 0; i < p->count; i++)
        values[i] = ir_const_u32(r->m, i * step);
    return choice_select(b, p, values);
}

static choice *combine(rewriter *r, ir_inst *inst)
{
    const choice *images = choice_of(r, ir_source(inst)), *samplers = choice_of(r, ir_sampler(inst));
    choice *p = choice_new(r, images->count * samplers->count);
    p->non_uniform = images->non_uniform || samplers->non_uniform;
    p->selector = images->count > 1 ? images->selector : samplers->selector;
    bool are_both_chosen = images->count > 1 && samplers->count > 1;
    if (are_both_chosen) {
        ir_builder b = ir_before(r->m, inst);
        ir_id row = number_candidates(r, &b, images, samplers->count),
              column = number_candidates(r, &b, samplers, 1);
        p->selector = IR_EMIT(&b, SpvOpIAdd, ir_type_u32(r->m), row, column);
    }
    for (uint32_t i = 0; i < p->count; i++) {
        candidate image = images->candidates[i / samplers->count],
                  sampler = samplers->candidates[i % samplers->count];
        u32_vec indices = {0};
        u32_vec_append(&r->arena, &indices, image.indices, path_at(r->paths, image.path)->index_count);
        u32_vec_append(&r->arena, &indices, sampler.indices, path_at(r->paths, sampler.path)->index_count);
        path_id both = image.path && sampler.path
                           ? path_sampled(r->paths, image.path, sampler.path, inst->type)
                           : PATH_NULL;
        p->candidates[i] = (candidate){both,
                                       are_both_chosen     ? i
                                       : images->count > 1 ? image.tag
                                                           : sampler.tag,
                                       indices.items};
    }
    return p;
}

/* The choice that a recipe starts from, which is a null candidate where it takes no pointer. */
static const choice *recipe_base(rewriter *r, const ir_inst *inst, const fact *own)
{
    word_span members = set_members(r->paths, own->sets[0]);
    const access_path *s = members.count ? path_at(r->paths, members.words[members.count - 1]) : NULL;
    if (!s || s->op != PATH_RECIPE)
        return choice_new(r, 0);
    word_span recipe = interner_get(&r->paths->recipes, s->word);
    for (uint32_t i = 0; i < inst->count; i++)
        if (recipe.words[1 + 2 * i] == RECIPE_BASE)
            return choice_of(r, inst->ops[i]);
    return choice_new(r, 1);
}

/* ---- Merges. */

static void open_phi(rewriter *r, ir_inst *phi, path_set set)
{
    ir_builder b = ir_before(r->m, phi);
    uint32_t *ops = arena_copy(&r->arena, phi->ops, phi->count, sizeof *ops);
    u32_vec encoded = {0};
    for (uint32_t index = encoded_length(r, set); index; index--) {
        for (uint32_t i = 0; i < phi->count; i += 2)
            ops[i] = ir_const_u32(r->m, 0);
        VEC_PUSH(&r->arena, &encoded, ir_emit(&b, SpvOpPhi, ir_type_u32(r->m), ops, phi->count));
    }
    replace_later(r, phi, decode_pointer(r, set, encoded.items));
    VEC_PUSH(&r->arena, &r->phis, phi);
}

/* Once every incoming value has its choice. The phis of its encoding stand directly before it. */
static void close_phi(rewriter *r, const cfg *graph, ir_inst *phi)
{
    path_set set = fact_of(r, phi)->sets[0];
    for (uint32_t i = 0; i < phi->count; i += 2) {
        ir_block *pred = ir_block_at(r->m, phi->ops[i + 1]);
        if (!cfg_is_reachable(graph, pred))
            continue;
        ir_builder b = ir_before(r->m, ir_terminator(pred));
        u32_vec encoded = {0};
        encode_pointer(r, &b, choice_of(r, phi->ops[i]), set, &encoded);
        for (ir_inst *index = phi->prev; encoded.count; index = index->prev)
            ir_set_operand(r->m, index, i, VEC_POP(&encoded));
    }
}

static choice *select_choice(rewriter *r, ir_inst *inst, path_set set)
{
    ir_builder b = ir_before(r->m, inst);
    u32_vec encoded = {0}, other = {0};
    encode_pointer(r, &b, choice_of(r, ir_if_true(inst)), set, &encoded);
    encode_pointer(r, &b, choice_of(r, ir_if_false(inst)), set, &other);
    VEC_EACH(i, &encoded)
        if (encoded.items[i] != other.items[i])
            encoded.items[i] = IR_EMIT(&b, SpvOpSelect, ir_type_u32(r->m), ir_condition(inst),
                                       encoded.items[i], other.items[i]);
    return decode_pointer(r, set, encoded.items);
}

/* ---- Holders and aggregates. */

void lower_operand(rewriter *r, ir_inst *inst, uint32_t i, bool is_leaf)
{
    ir_id id = inst->ops[i];
    ir_builder b = ir_before(r->m, inst);
    if (is_leaf)
        ir_set_operand(r->m, inst, i, encode_for_memory(r, &b, choice_of(r, id)));
    else if (!ir_function_of(ir_def(r->m, id)) && !ir_is_pointer(r->m, ir_type_of(r->m, id)))
        ir_set_operand(r->m, inst, i, lowered_constant(r, id));
}

/* The type that an instruction which makes an aggregate takes operand `i` for, where that is a member. */
static ir_id member_type_at(const ir_module *m, const ir_inst *inst, uint32_t i)
{
    if (inst->op == SpvOpCompositeConstruct || inst->op == SpvOpCompositeConstructReplicateEXT)
        return ir_member_type(m, inst->type, i);
    return inst->op == SpvOpCompositeInsert && i == 0
               ? ir_type_at(m, inst->type, inst->ops + IR_INSERT_INDEX, inst->count - 2U)
               : 0;
}

static void lower_operands(rewriter *r, ir_inst *inst)
{
    IR_EACH_ID_OPERAND(i, inst)
        lower_operand(r, inst, i, policy_is_leaf(r->f->policy, member_type_at(r->m, inst, i)));
}

/* A load or an extraction of a leaf. Where one access path with no dynamic indices is all that it can give,
 * it is not needed. */
static void decode_loaded(rewriter *r, ir_inst *inst, path_set set)
{
    ir_id type = inst->type;
    if (!encoded_length(r, set)) {
        replace_later(r, inst, decode_pointer(r, set, NULL));
        return;
    }
    if (inst->op == SpvOpLoad)
        queue_access(r, inst, type);
    else
        lower_operands(r, inst);
    ir_builder b = ir_after(r->m, inst);
    set_lowered_type(r, inst, lowered_type(r, type));
    choice *p = decode_from_memory(r, &b, set, inst->id);
    p->non_uniform = ir_find_decoration(r->m, inst->id, SpvDecorationNonUniform);
    choice_set(r, inst->id, p);
}

static void rewrite_load(rewriter *r, ir_inst *load, const fact *own)
{
    const choice *pointer = choice_of(r, ir_pointer(load));
    bool is_loaded_again = ir_is_handle(r->m, load->type);
    for (uint32_t i = 0; i < pointer->count; i++)
        is_loaded_again &= !ir_is_private_class(path_at(r->paths, pointer->candidates[i].path)->storage);
    if (is_loaded_again)
        settle(r, load, own, derive(r, load, pointer));
    else
        decode_loaded(r, load, own->sets[0]);
}

static void rewrite_store(rewriter *r, ir_inst *store)
{
    const choice *pointer = choice_find(r, ir_pointer(store));
    bool is_leaf = false;
    for (uint32_t i = 0; pointer && i < pointer->count; i++)
        is_leaf |= policy_is_leaf(r->f->policy, path_at(r->paths, pointer->candidates[i].path)->target);
    lower_operand(r, store, 1, is_leaf);
    queue_access(r, store, 0);
}

static void rewrite_root(rewriter *r, ir_inst *inst, const fact *own)
{
    path_id root = set_members(r->paths, own->sets[0]).words[0];
    if (inst->op == SpvOpVariable && path_is_holder(r->paths, root)) {
        if (inst->count > 1)
            ir_set_operand(r->m, inst, IR_INITIALIZER, lowered_constant(r, ir_initializer(inst)));
        VEC_PUSH(r->f->arena, &r->holders, inst->id);
    } else if (inst->op != SpvOpVariable) {
        queue_access(r, inst, 0);
    }
    settle(r, inst, own, decode_pointer(r, own->sets[0], NULL));
}

static void rewrite_leaf(rewriter *r, ir_inst *inst, const fact *own)
{
    if (inst->op == SpvOpUndef)
        replace_later(r, inst, choice_new(r, 0));
    else if (inst->op == SpvOpPhi)
        open_phi(r, inst, own->sets[0]);
    else if (inst->op == SpvOpSelect)
        replace_later(r, inst, select_choice(r, inst, own->sets[0]));
    else if (inst->op == SpvOpCompositeExtract)
        decode_loaded(r, inst, own->sets[0]);
    else if (inst->op == SpvOpLoad)
        rewrite_load(r, inst, own);
    else if (inst->op == SpvOpSampledImage)
        settle(r, inst, own, combine(r, inst));
    else if (own->has_recipe)
        settle(r, inst, own, derive(r, inst, recipe_base(r, inst, own)));
    else if (form_derives(r->m, inst) && inst->op != SpvOpImageTexelPointer)
        settle(r, inst, own, derive(r, inst, choice_of(r, ir_source(inst))));
    else
        rewrite_root(r, inst, own);
}

static void rewrite_aggregate(rewriter *r, ir_inst *inst)
{
    ir_id type = inst->type;
    if (inst->op == SpvOpLoad)
        queue_access(r, inst, type);
    else
        lower_operands(r, inst);
    set_lowered_type(r, inst, lowered_type(r, type));
}

static void rewrite_inst(rewriter *r, ir_inst *inst)
{
    const fact *own = inst->id ? fact_of(r, inst) : NULL;
    if (inst->op == SpvOpFunctionCall)
        rewrite_call(r, inst);
    else if (own && (own->has_recipe || policy_is_leaf(r->f->policy, inst->type)))
        rewrite_leaf(r, inst, own);
    else if (own)
        rewrite_aggregate(r, inst);
    else if (inst->op == SpvOpReturnValue)
        rewrite_return(r, inst);
    else if (inst->op == SpvOpStore)
        rewrite_store(r, inst);
    else if (inst->op == SpvOpCompositeExtract)
        lower_operands(r, inst);
    else if (form_compares_pointers(inst))
        rewrite_comparison(r, inst);
    else if (!ir_is_debug(r->m, inst))
        queue_access(r, inst, 0);
}

void rewrite_values(rewriter *r)
{
    const cfg *graph = cfg_of(r->m, r->c->output);
    for (uint32_t i = 0; i < graph->count; i++)
        IR_EACH_SAFE(inst, &graph->nodes[i].block->insts)
            rewrite_inst(r, inst);
    VEC_EACH(i, &r->phis)
        close_phi(r, graph, r->phis.items[i]);
}

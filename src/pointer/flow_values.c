/* What each instruction does to the access paths of values. */
#include "pointer/flow.h"

#include "analysis/cfg.h"
#include "pointer/diagnose.h"

enum { MAX_PATHS_OF_ONE_VALUE = 4096 };

fact *flow_find(const context *c, ir_id id)
{
    uint32_t index = map_get(&c->fact_index, id);
    return index ? c->facts.items[index - 1] : NULL;
}

static fact blank_fact(flow *f, const ir_inst *inst)
{
    uint32_t count = ir_is_pointer(f->m, inst->type) ? 1 : policy_leaves(f->policy, inst->type);
    if (count > POLICY_MAX_LEAVES)
        diagnose_too_many_leaves(f->m, inst, "value");
    f->work += count;
    return (fact){.id = inst->id, .sets = ARENA_ARRAY(&f->round, path_set, count), .count = count};
}

fact *flow_define(flow *f, context *c, const ir_inst *inst)
{
    fact *own = flow_find(c, inst->id);
    if (own)
        return own;
    own = ARENA_NEW(&f->round, fact);
    *own = blank_fact(f, inst);
    VEC_PUSH(&f->round, &c->facts, own);
    map_put(&f->round, &c->fact_index, inst->id, c->facts.count);
    return own;
}

void flow_grow(flow *f, context *c, path_set *set, path_set more)
{
    path_set both = set_union(&f->paths, *set, more);
    f->work += both == *set ? 0 : set_members(&f->paths, both).count;
    c->has_grown |= both != *set;
    *set = both;
}

void flow_add(flow *f, context *c, const ir_inst *inst, path_set *sets, uint32_t count, fact from)
{
    if (count != from.count)
        diagnose_mismatch(f->m, inst, from.id);
    for (uint32_t i = 0; i < count && count == from.count; i++)
        flow_grow(f, c, &sets[i], from.sets[i]);
}

static void add_constituents(flow *f, context *c, const ir_inst *inst, fact *own)
{
    bool is_replicated = ir_is_replicate(inst);
    bool is_struct = ir_op_of(f->m, inst->type) == SpvOpTypeStruct;
    uint32_t length = ir_member_count(f->m, inst->type);
    uint32_t count =
        is_replicated && (is_struct || policy_is_spread(f->policy, inst->type)) ? length : inst->count;
    if (!is_replicated && length && count != length)
        diagnose_frozen_length(f->m, inst, length);
    for (uint32_t i = 0; i < count && !ir_failed(f->m); i++) {
        uint32_t leaves = policy_leaves(f->policy, ir_member_type(f->m, inst->type, i));
        if (!leaves)
            continue;
        fact member = flow_value(f, c, inst->ops[is_replicated ? 0 : i]);
        flow_keep(f, inst, member, true);
        flow_add(f, c, inst, own->sets + policy_leaf_offset(f->policy, inst->type, i), leaves, member);
    }
}

fact flow_value(flow *f, const context *c, ir_id id)
{
    const fact *known = flow_find(c, id);
    if (known)
        return *known;
    const ir_inst *def = ir_def(f->m, id);
    fact value = blank_fact(f, def);
    if (!value.count || ir_failed(f->m) || def->op == SpvOpUndef)
        return value;
    if (def->op == SpvOpConstantNull) {
        for (uint32_t i = 0; i < value.count && f->survey->compares_pointers; i++)
            value.sets[i] = set_of(&f->paths, PATH_NULL);
    } else if (ir_is_constant(def) && !ir_is_pointer(f->m, def->type) && ir_member_type(f->m, def->type, 0)) {
        add_constituents(f, &(context){0}, def, &value);
    } else if (!ir_function_of(def) || !policy_leaves(f->policy, def->type)) {
        value.sets[0] = set_of(&f->paths, path_of_root(&f->paths, def));
        value.is_direct = true;
    }
    return value;
}

void flow_keep(flow *f, const ir_inst *inst, fact value, bool is_in_memory)
{
    for (uint32_t leaf = 0; leaf < value.count; leaf++) {
        word_span members = set_members(&f->paths, value.sets[leaf]);
        for (uint32_t i = 0; i < members.count; i++) {
            const access_path *s = path_at(&f->paths, members.words[i]);
            if (is_in_memory && s->index_count > f->most_indices)
                f->most_indices = s->index_count;
            if (s->is_fleeting)
                diagnose_opaque(f->m, inst, value.id, "kept");
        }
        f->work += members.count;
    }
}

/* The access paths that `inst` makes of one access path of its first operand and one of its second. */
static path_id derive(flow *f, const ir_inst *inst, path_id base, path_id other)
{

    if (!ir_is_access_chain(inst))
        base = path_derive(&f->paths, inst, base, other);
    for (uint32_t i = ir_first_index(inst); i < inst->count && base; i++) {
        const access_path *s = path_at(&f->paths, base);
        if (s->is_handle || !ir_indexed_type(f->m, s->target, inst->ops[i]))
            return diagnose_mismatch(f->m, inst, ir_base(inst));
        base = path_step(&f->paths, base, inst, inst->ops[i]);
    }
    return base;
}

static bool can_stay(const ir_module *m, const ir_inst *inst)
{
    const ir_inst *base = ir_def(m, ir_word(inst, IR_SOURCE));
    if (inst->op == SpvOpImageTexelPointer)
        return !ir_is_handle(m, base->type);
    return !ir_is_ptr_access_chain(inst) && (base->op != SpvOpSampledImage || base->list == inst->list);
}

static void derive_all(flow *f, context *c, const ir_inst *inst, uint32_t operand)
{
    static const path_id nothing = PATH_NULL;
    fact base = flow_value(f, c, ir_word(inst, operand));
    fact other =
        inst->op == SpvOpSampledImage ? flow_value(f, c, ir_sampler(inst)) : (fact){.is_direct = true};
    bool has_base = operand < inst->count, has_other = inst->op == SpvOpSampledImage;
    if (base.count != has_base || other.count != has_other) {
        diagnose_mismatch(f->m, inst, base.id);
        return;
    }
    word_span bases = has_base ? set_members(&f->paths, base.sets[0]) : (word_span){&nothing, 1};
    word_span others = has_other ? set_members(&f->paths, other.sets[0]) : (word_span){&nothing, 1};
    if ((uint64_t)bases.count * others.count > MAX_PATHS_OF_ONE_VALUE) {
        ir_error(f->m, DIAG_LIMIT, inst, "this chooses among more than the limit of %d objects",
                 MAX_PATHS_OF_ONE_VALUE);
        diag_hint(f->m->diag, "put the resources in a descriptor array, and index that");
        return;
    }
    f->found.count = 0;
    for (uint32_t i = 0; i < bases.count; i++)
        for (uint32_t j = 0; j < others.count; j++) {
            bool is_null = (has_base && !bases.words[i]) || (has_other && !others.words[j]);
            VEC_PUSH(f->arena, &f->found,
                     is_null ? PATH_NULL : derive(f, inst, bases.words[i], others.words[j]));
            if (!has_other)
                map_put(f->arena, &f->derived, map_pair(inst->id, bases.words[i]), VEC_LAST(&f->found));
        }
    f->work += f->found.count;
    fact *own = flow_define(f, c, inst);
    flow_grow(f, c, own->sets, set_from(&f->paths, &f->found));

    own->is_direct = (base.is_direct || !has_base) && other.is_direct && can_stay(f->m, inst);
    /* The access path is that of the image which was sampled, and the sampled image may have named another
     * type. */
    if (own->is_direct && inst->op == SpvOpImage && path_at(&f->paths, bases.words[0])->op == PATH_SAMPLED)
        own->is_direct = !path_at(&f->paths, bases.words[0])->type;
}

static void add_operand(flow *f, context *c, const ir_inst *inst, uint32_t operand)
{
    fact *own = flow_define(f, c, inst);
    fact value = flow_value(f, c, inst->ops[operand]);
    if (inst->op == SpvOpPhi)
        flow_keep(f, inst, value, false);
    flow_add(f, c, inst, own->sets, own->count, value);
}

/* The leaves that an OpCompositeExtract or OpCompositeInsert names, and whether they are that member's
 * alone. */
static uint32_t find_member(flow *f, const ir_inst *inst, uint32_t first, ir_id *type, bool *is_exact)
{
    uint32_t offset = 0;
    *type = ir_type_of(f->m, inst->ops[first - 1]);
    *is_exact = true;
    for (uint32_t i = first; i < inst->count && policy_leaves(f->policy, *type); i++) {
        uint32_t length = ir_member_count(f->m, *type);
        if (length && inst->ops[i] >= length) {
            diagnose_frozen_length(f->m, inst, length);
            return 0;
        }
        *is_exact &= !ir_is_array(f->m, *type) || policy_is_spread(f->policy, *type);
        offset += policy_leaf_offset(f->policy, *type, inst->ops[i]);
        *type = ir_member_type(f->m, *type, inst->ops[i]);
    }
    return offset;
}

static void extract(flow *f, context *c, const ir_inst *inst)
{
    ir_id type;
    bool is_exact;
    uint32_t offset = find_member(f, inst, 1, &type, &is_exact);
    fact *own = flow_define(f, c, inst);
    fact member = flow_value(f, c, ir_composite(inst));
    member.sets += offset;
    member.count = policy_leaves(f->policy, type);
    if (!ir_failed(f->m))
        flow_add(f, c, inst, own->sets, own->count, member);
}

static void insert(flow *f, context *c, const ir_inst *inst)
{
    ir_id type;
    bool is_exact;
    uint32_t offset = find_member(f, inst, 2, &type, &is_exact), count = policy_leaves(f->policy, type);
    fact *own = flow_define(f, c, inst);
    fact whole = flow_value(f, c, ir_insert_composite(inst)),
         member = flow_value(f, c, ir_insert_object(inst));
    if (whole.count != own->count)
        diagnose_mismatch(f->m, inst, whole.id);
    if (ir_failed(f->m))
        return;
    for (uint32_t i = 0; i < own->count; i++)
        if (!is_exact || i < offset || i >= offset + count)
            flow_grow(f, c, &own->sets[i], whole.sets[i]);
    if (count) {
        flow_keep(f, inst, member, true);
        flow_add(f, c, inst, own->sets + offset, count, member);
    }
}

static void define_root(flow *f, context *c, const ir_inst *inst)
{
    fact *own = flow_define(f, c, inst);
    if (!policy_is_leaf(f->policy, inst->type)) {
        diagnose_opaque(f->m, inst, inst->id, "made");
        return;
    }
    flow_grow(f, c, own->sets, set_of(&f->paths, path_of_root(&f->paths, inst)));
    own->is_direct = true;
    if (inst->op == SpvOpVariable && inst->count > 1 &&
        policy_leaves(f->policy, ir_pointee(f->m, inst->type)))
        flow_store(f, c, inst, *own, flow_value(f, c, ir_initializer(inst)));
}

static void define_carrier(flow *f, context *c, const ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpUndef:
        flow_define(f, c, inst);
        return;
    case SpvOpFunctionCall:
        return;
    case SpvOpLoad:
        flow_load(f, c, inst);
        return;
    case SpvOpPhi:
        flow_define(f, c, inst);
        for (uint32_t i = 0; i < inst->count; i += 2)
            if (cfg_is_reachable(c->function->cfg, ir_block_at(f->m, inst->ops[i + 1])))
                add_operand(f, c, inst, i);
        return;
    case SpvOpSelect:
        add_operand(f, c, inst, 1);
        add_operand(f, c, inst, 2);
        return;
    case SpvOpCompositeConstruct:
    case SpvOpCompositeConstructReplicateEXT: {
        fact *own = flow_define(f, c, inst);
        add_constituents(f, c, inst, own);
        return;
    }
    case SpvOpCompositeExtract:
        extract(f, c, inst);
        return;
    case SpvOpCompositeInsert:
        insert(f, c, inst);
        return;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        if (inst->op == SpvOpCopyObject && policy_is_leaf(f->policy, inst->type))
            derive_all(f, c, inst, 0);
        else
            add_operand(f, c, inst, 0);
        return;
    default:
        if (policy_is_leaf(f->policy, inst->type) &&
            (ir_is_access_chain(inst) || ir_is_ptr_access_chain(inst) || inst->op == SpvOpSampledImage ||
             inst->op == SpvOpImage))
            derive_all(f, c, inst, 0);
        else
            define_root(f, c, inst);
    }
}

void flow_instruction(flow *f, context *c, ir_inst *inst)
{
    bool is_carrier = policy_leaves(f->policy, inst->type);
    if ((is_carrier || ir_is_pointer(f->m, inst->type)) && path_has_recipe(f->m, inst)) {
        derive_all(f, c, inst, path_recipe_base(f->m, inst));
        flow_define(f, c, inst)->has_recipe = true;
    } else if (is_carrier) {
        define_carrier(f, c, inst);
    } else if (flow_stores_carrier(f, inst)) {
        fact pointer = flow_value(f, c, ir_pointer(inst));
        flow_store(f, c, inst, pointer, flow_value(f, c, ir_stored_value(inst)));
    } else if (ir_is_return(inst)) {
        flow_return(f, c, inst);
    }
}

/* Follows each member of a composite back through inserts, shuffles and constructions to where it was made.
 * An extract then takes it from there, and the others are built anew in the fewest words:
 *
 *   Before:  %x = OpCompositeExtract %v 0          After:  %r = OpCompositeConstruct %v %one
 *            %y = OpCompositeExtract %v 1
 *            %r = OpCompositeConstruct %x %y %one
 *
 * Kernels get only what LLVM has, since llvm-spirv reads no more: no construction, no shuffle of vectors of
 * two sizes, and no extraction that goes through an aggregate into a vector. */
#include "opt/rules.h"
#include "transform/coerce_value.h"

enum { MOST_MEMBERS = 64, MOST_STEPS = 64, MOST_INDICES = 16, MOST_COPIED_SCALARS = 1 << 16 };

#define UNDEFINED_COMPONENT UINT32_MAX

/* What is known of one member: its own id, a composite that has it, or both. Neither: it is undefined. */
typedef struct {
    ir_id value, source;
    uint32_t index;
} member;

typedef struct {
    SpvOp op;
    uint32_t count, ops[MOST_MEMBERS + 2];
} recipe;

static uint32_t vector_size(const ir_module *m, ir_id value)
{
    const ir_inst *type = ir_def(m, ir_type_of(m, value));
    return type->op == SpvOpTypeVector ? ir_literal_length(type) : 0;
}

static void step_into_construct(const ir_module *m, const ir_inst *def, member *at)
{
    if (!vector_size(m, def->id)) {
        if (def->count == ir_member_count(m, def->type))
            at->value = ir_word(def, at->index);
        return;
    }
    for (uint32_t i = 0, index = at->index; i < def->count; i++) {
        uint32_t size = vector_size(m, def->ops[i]);
        if (size && index < size) {
            *at = (member){0, def->ops[i], index};
            return;
        }
        if (!size && index == 0) {
            at->value = def->ops[i];
            return;
        }
        index -= size ? size : 1;
    }
}

/* Looks into `def`, which is the member's source. */
static void step(pass_context *c, const ir_inst *def, member *at)
{
    switch (def->op) {
    case SpvOpCompositeInsert:
        if (def->count > 2 && ir_insert_index(def) != at->index)
            at->source = ir_insert_composite(def);
        else if (def->count == 3)
            at->value = ir_insert_object(def);
        break;
    case SpvOpVectorShuffle: {
        if (at->index >= def->count - 2u)
            break;
        uint32_t pick = def->ops[2 + at->index], first = vector_size(c->m, ir_left(def));
        if (pick == UNDEFINED_COMPONENT)
            *at = (member){0};
        else
            *at = pick < first ? (member){0, ir_left(def), pick} : (member){0, ir_right(def), pick - first};
        break;
    }
    case SpvOpCompositeConstruct:
        step_into_construct(c->m, def, at);
        break;
    case SpvOpUndef:
        *at = (member){0};
        break;
    default:
        at->value = opt_constant_member(c, def->id, at->index);
    }
}

static member trace(pass_context *c, const ir_inst *def, uint32_t index, uint32_t steps)
{
    member at = {0, def->id, index};
    for (ir_id last = 0; steps-- && !at.value && at.source && at.source != last;
         def = opt_peek(c, at.source)) {
        last = at.source;
        step(c, def, &at);
    }
    return at;
}

static ir_id extract_from(pass_context *c, ir_inst *inst, ir_id source, const uint32_t *head,
                          uint32_t head_count, uint32_t consumed)
{
    uint32_t ops[2 * MOST_INDICES + 1] = {source}, count = 1;
    for (uint32_t i = 0; i < head_count; i++)
        ops[count++] = head[i];
    for (uint32_t i = 1 + consumed; i < inst->count; i++)
        ops[count++] = inst->ops[i];
    if (count > 2 && ir_is_kernel(c->m) &&
        ir_op_of(c->m, ir_type_at(c->m, ir_type_of(c->m, source), ops + 1, count - 2)) == SpvOpTypeVector)
        return 0;
    return count == 1 ? source : opt_become(c, inst, SpvOpCompositeExtract, ops, count);
}

/* An insert deep into the member that is wanted. */
static ir_id extract_from_insert(pass_context *c, ir_inst *inst, const ir_inst *insert)
{
    uint32_t depth = insert->count - 2u;
    for (uint32_t i = 0; i < depth; i++) {
        if (1 + i == inst->count)
            return 0;
        if (insert->ops[2 + i] != inst->ops[1 + i])
            return extract_from(c, inst, ir_insert_composite(insert), NULL, 0, 0);
    }
    return extract_from(c, inst, ir_insert_object(insert), NULL, 0, depth);
}

static ir_id simplify_extract(pass_context *c, ir_inst *inst)
{
    const ir_inst *def = opt_peek(c, ir_composite(inst));
    if (!def->id || inst->count < 2 || inst->count > MOST_INDICES || !is_plain_type(c->m, def->type))
        return 0;
    member at = trace(c, def, ir_extract_index(inst), MOST_STEPS);
    if (at.value)
        return extract_from(c, inst, at.value, NULL, 0, 1);
    if (!at.source)
        return ir_undef(c->m, inst->type);
    if (at.source != def->id)
        return extract_from(c, inst, at.source, &at.index, 1, 1);
    if (def->op == SpvOpCompositeInsert)
        return extract_from_insert(c, inst, def);
    if (def->op == SpvOpCompositeExtract && def->count <= MOST_INDICES && opt_has_one_user(c, def->id))
        return extract_from(c, inst, ir_composite(def), def->ops + IR_EXTRACT_INDEX, def->count - 1u, 0);
    /* A logical copy changes only the types of arrays and structs. */
    if (def->op == SpvOpCopyLogical && !is_aggregate(c->m, inst->type))
        return extract_from(c, inst, ir_source(def), NULL, 0, 0);
    return opt_cut_unused_components(c, inst);
}

static void trace_members(pass_context *c, const ir_inst *inst, member *members, uint32_t count,
                          uint32_t steps)
{
    for (uint32_t i = 0; i < count; i++) {
        member at = trace(c, inst, i, steps);
        const ir_inst *made = opt_peek(c, at.value);
        if (made->op == SpvOpCompositeExtract && made->count == 2 &&
            is_plain_type(c->m, ir_type_of(c->m, ir_composite(made))))
            at = (member){at.value, ir_composite(made), ir_extract_index(made)};
        members[i] = made->op == SpvOpUndef ? (member){0} : at;
    }
}

static bool is_undefined(member at)
{
    return !at.value && !at.source;
}

/* Whether the `count` members are those of `source`, in order. */
static bool are_all_of(const member *members, uint32_t count, ir_id source)
{
    for (uint32_t i = 0; i < count; i++)
        if (!is_undefined(members[i]) && (members[i].source != source || members[i].index != i))
            return false;
    return true;
}

static ir_id as_existing_value(pass_context *c, const ir_inst *inst, const member *members, uint32_t count)
{
    ir_id values[MOST_MEMBERS], source = 0;
    uint32_t constants = 0;
    for (uint32_t i = 0; i < count; i++) {
        values[i] = members[i].value;
        source = source ? source : members[i].source;
        constants += opt_is_constant(c->m, values[i]);
    }
    if (source != inst->id && ir_type_of(c->m, source) == inst->type && are_all_of(members, count, source))
        return source;
    for (uint32_t i = 0; i < count; i++)
        if (constants < count || ir_type_of(c->m, values[i]) != ir_member_type(c->m, inst->type, i))
            return 0;
    return ir_intern(c->m, SpvOpConstantComposite, inst->type, values, count);
}

static bool plan_construct(pass_context *c, const ir_inst *inst, const member *members, uint32_t count,
                           recipe *r)
{
    if (ir_is_kernel(c->m) && inst->op != SpvOpCompositeConstruct)
        return false;
    bool is_vector = vector_size(c->m, inst->id);
    r->op = SpvOpCompositeConstruct;
    r->count = 0;
    for (uint32_t i = 0; i < count;) {
        ir_id source = members[i].source;
        uint32_t size = is_vector && !opt_is_constant(c->m, source) ? vector_size(c->m, source) : 0;
        bool takes_whole = size && size < count && size <= count - i && are_all_of(members + i, size, source);
        if (!takes_whole && !members[i].value)
            return false;
        r->ops[r->count++] = takes_whole ? source : members[i].value;
        i += takes_whole ? size : 1;
    }
    return true;
}

static bool plan_shuffle(pass_context *c, const ir_inst *inst, const member *members, uint32_t count,
                         recipe *r)
{
    r->op = SpvOpVectorShuffle;
    r->count = 2 + count;
    r->ops[IR_LEFT] = r->ops[IR_RIGHT] = 0;
    for (uint32_t i = 0; i < count; i++) {
        ir_id source = members[i].source;
        r->ops[2 + i] = members[i].index;
        if (is_undefined(members[i]))
            continue;
        if (source == inst->id || !vector_size(c->m, source))
            return false;
        if (!r->ops[IR_LEFT] || r->ops[IR_LEFT] == source) {
            r->ops[IR_LEFT] = source;
        } else if (!r->ops[IR_RIGHT] || r->ops[IR_RIGHT] == source) {
            r->ops[IR_RIGHT] = source;
            r->ops[2 + i] += vector_size(c->m, r->ops[IR_LEFT]);
        } else {
            return false;
        }
    }
    r->ops[IR_RIGHT] = r->ops[IR_RIGHT] ? r->ops[IR_RIGHT] : r->ops[IR_LEFT];
    return r->ops[IR_LEFT] && vector_size(c->m, inst->id) &&
           (!ir_is_kernel(c->m) || ir_type_of(c->m, r->ops[IR_LEFT]) == ir_type_of(c->m, r->ops[IR_RIGHT]));
}

static bool is_among(ir_id id, const uint32_t *ids, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        if (ids[i] == id)
            return true;
    return false;
}

/* The words of the instruction, and of those that would die with it if `r` took its place. */
static uint32_t words_freed(pass_context *c, const ir_inst *inst, const recipe *r)
{
    const ir_inst *dying[2 * MOST_MEMBERS] = {inst};
    uint32_t count = 1, words = 0;
    for (uint32_t next = 0; next < count; next++) {
        const ir_inst *user = dying[next];
        words += ir_word_count(user);
        if (user->count > MOST_MEMBERS + 2)
            continue;
        IR_EACH_ID_OPERAND(i, user) {
            const ir_inst *def = ir_def(c->m, user->ops[i]);
            if (ir_op_has(def->op, IR_OP_COMPOSITE) && count < COUNT_OF(dying) &&
                !is_among(def->id, r->ops, r->op == SpvOpVectorShuffle ? 2 : r->count) &&
                !is_among(def->id, user->ops, i) && opt_has_one_user(c, def->id))
                dying[count++] = def;
        }
    }
    return words;
}

static bool is_better(pass_context *c, const ir_inst *inst, const recipe *r)
{
    if (r->op == inst->op && r->count == inst->count)
        return memcmp(r->ops, inst->ops, r->count * sizeof *r->ops) != 0;
    return 3 + r->count < words_freed(c, inst, r);
}

static ir_id rebuild(pass_context *c, ir_inst *inst, uint32_t count, uint32_t steps)
{
    member members[MOST_MEMBERS];
    trace_members(c, inst, members, count, steps);
    ir_id existing = as_existing_value(c, inst, members, count);
    if (existing)
        return existing;
    recipe construct, shuffle;
    if (plan_construct(c, inst, members, count, &construct) &&
        plan_shuffle(c, inst, members, count, &shuffle) &&
        words_freed(c, inst, &shuffle) + construct.count > words_freed(c, inst, &construct) + shuffle.count &&
        is_better(c, inst, &shuffle))
        return opt_become(c, inst, shuffle.op, shuffle.ops, shuffle.count);
    if (plan_construct(c, inst, members, count, &construct) && is_better(c, inst, &construct))
        return opt_become(c, inst, construct.op, construct.ops, construct.count);
    if (plan_shuffle(c, inst, members, count, &shuffle) && is_better(c, inst, &shuffle))
        return opt_become(c, inst, shuffle.op, shuffle.ops, shuffle.count);
    return 0;
}

/* Takes out an earlier insert that this one overwrites before anything reads it. */
static ir_id skip_overwritten(pass_context *c, ir_inst *inst)
{
    ir_inst *above = inst;
    for (uint32_t steps = 0; steps < MOST_COMPONENTS; steps++) {
        const ir_inst *below = opt_peek(c, ir_insert_composite(above));
        if (below->op != SpvOpCompositeInsert)
            return 0;
        if (below->count >= inst->count && !memcmp(below->ops + IR_INSERT_INDEX, inst->ops + IR_INSERT_INDEX,
                                                   (inst->count - 2u) * sizeof *inst->ops)) {
            ir_set_operand(c->m, above, IR_INSERT_COMPOSITE, ir_insert_composite(below));
            return inst->id;
        }
        /* The edit changes the value of what lies between, which not even debug information may see. */
        const ir_use *use = ir_first_use(c->m, below->id);
        if (use->next)
            return 0;
        above = ir_def(c->m, below->id);
    }
    return 0;
}

static bool is_built_of_constants(const ir_module *m, const ir_inst *inst)
{
    for (uint32_t i = 0; i < inst->count; i++)
        if (!opt_is_constant(m, inst->ops[i]) ||
            ir_type_of(m, inst->ops[i]) != ir_member_type(m, inst->type, i))
            return false;
    return inst->op == SpvOpCompositeConstruct && inst->count == ir_member_count(m, inst->type);
}

static ir_id simplify_built(pass_context *c, ir_inst *inst)
{
    uint32_t count = ir_member_count(c->m, inst->type);
    if (count > MOST_MEMBERS && is_built_of_constants(c->m, inst))
        return ir_intern(c->m, SpvOpConstantComposite, inst->type, inst->ops, count);
    ir_id result = 0;
    if (count && count <= MOST_MEMBERS)
        result = rebuild(c, inst, count, MOST_STEPS);
    if (!result && count && count <= MOST_COMPONENTS && inst->op != SpvOpCompositeInsert)
        result = rebuild(c, inst, count, 1);
    return !result && inst->op == SpvOpCompositeInsert ? skip_overwritten(c, inst) : result;
}

static ir_id fix_index(pass_context *c, ir_inst *inst)
{
    uint32_t index;
    if (!ir_const_u32_value(c->m, inst->ops[inst->count - 1], &index) ||
        index >= vector_size(c->m, ir_composite(inst)))
        return 0;
    if (inst->op == SpvOpVectorExtractDynamic)
        return opt_become(c, inst, SpvOpCompositeExtract, WORDS(ir_composite(inst), index));
    return opt_become(c, inst, SpvOpCompositeInsert,
                      WORDS(ir_dynamic_component(inst), ir_composite(inst), index));
}

ir_id opt_simplify_composite(pass_context *c, ir_inst *inst)
{
    if (!is_plain_type(c->m, inst->type))
        return 0;
    switch (inst->op) {
    case SpvOpCompositeExtract:
        return simplify_extract(c, inst);
    case SpvOpVectorExtractDynamic:
    case SpvOpVectorInsertDynamic:
        return fix_index(c, inst);
    case SpvOpCopyLogical: {
        const ir_inst *inner = opt_peek(c, ir_source(inst));
        if (opt_is_constant(c->m, inner->id) && count_scalars(c->m, inst->type) <= MOST_COPIED_SCALARS)
            return coerce_constant(c->m, inner->id, inst->type);
        return inner->op == SpvOpCopyLogical ? ir_source(inner) : 0;
    }
    default:
        return simplify_built(c, inst);
    }
}

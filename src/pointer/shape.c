#include "pointer/shape.h"

#include "ir/error.h"
#include "ir/kinds.h"
#include "ir/notes.h"
#include "ir/types.h"
#include "ir/verify.h"
#include "pointer/diagnose.h"
#include "pointer/parts.h"

/* So code may recurse on a shape's parents. */
enum { MAX_SHAPE_DEPTH = 2 * IR_MAX_TYPE_DEPTH };

shape_table shape_table_make(const policy *p, arena *a)
{
    shape_table t = {.policy = p, .arena = a};
    shape *null = ARENA_NEW(a, shape);
    null->storage = SpvStorageClassMax;
    VEC_PUSH(a, &t.shapes, null);
    return t;
}

static void take_declared_type(const ir_module *m, shape *s)
{
    s->is_handle = !ir_is_pointer(m, s->type);
    s->storage = ir_storage_of(m, s->type);
    s->target = s->is_handle ? s->type : ir_pointee(m, s->type);
}

static void describe_root(const ir_module *m, shape *s)
{
    take_declared_type(m, s);
    s->needs_uniform_index = s->storage == SpvStorageClassUniformConstant ||
                             (s->op == SHAPE_GLOBAL && (s->storage == SpvStorageClassUniform ||
                                                        s->storage == SpvStorageClassStorageBuffer));
    s->is_local = s->op != SHAPE_GLOBAL;
    const ir_block *block = s->op == SHAPE_LOCAL ? ir_block_of(ir_def(m, s->word)) : NULL;
    s->is_fleeting = block && block != block->function->first;
}

static void describe_recipe(const shape_table *t, shape *s)
{
    const ir_module *m = t->policy->m;
    word_span recipe = interner_get(&t->recipes, s->word);
    take_declared_type(m, s);
    for (uint32_t i = 1; i < recipe.count; i += 2)
        if (recipe.words[i] == RECIPE_PARTS)
            s->parts += parts_in_type(m, recipe.words[i + 1]);
}

static void inherit(shape *s, const shape *from)
{
    s->non_uniform |= from->non_uniform;
    s->is_local |= from->is_local;
    s->is_fleeting |= from->is_fleeting;
    s->has_uniform_index |= from->has_uniform_index;
    s->parts += from->parts;
    s->depth = from->depth >= s->depth ? from->depth + 1 : s->depth;
}

static void describe(const shape_table *t, shape *s)
{
    ir_module *m = t->policy->m;
    const shape *parent = shape_at(t, s->parent);
    s->has_uniform_index = s->site;
    inherit(s, parent);
    inherit(s, shape_at(t, s->other));
    s->root = s->parent ? parent->root : t->shapes.count;
    s->is_handle = true;
    s->storage = SpvStorageClassMax;
    if (s->op == SHAPE_RECIPE) {
        describe_recipe(t, s);
    } else if (!s->parent) {
        describe_root(m, s);
    } else if (s->op == SHAPE_LOAD) {
        s->target = s->type ? s->type : parent->target;
    } else if (s->op == SHAPE_SAMPLED) {
        s->target = s->type ? s->type : ir_intern(m, SpvOpTypeSampledImage, 0, &parent->target, 1);
    } else if (s->op == SHAPE_IMAGE) {
        s->target = ir_word(ir_def(m, parent->target), 0);
    } else {
        s->is_handle = false;
        s->storage = parent->storage;
        s->target = ir_member_type(m, parent->target, s->op == SHAPE_MEMBER ? s->word : 0);
        s->needs_uniform_index = parent->needs_uniform_index ||
                                 s->storage == SpvStorageClassUniformConstant ||
                                 s->storage == SpvStorageClassPushConstant;
        s->parts += s->op == SHAPE_INDEX;
    }
    s->needs_uniform_index &= ir_is_array(m, s->target);
}

shape_id shape_make(shape_table *t, shape description)
{
    const shape *d = &description;
    bool non_uniform =
        d->non_uniform || shape_at(t, d->parent)->non_uniform || shape_at(t, d->other)->non_uniform;
    shape_id id = interner_add(
        t->arena, &t->shape_keys,
        WORDS(d->op, d->parent, d->other, d->word, d->type, d->site, d->via, non_uniform, d->aliased));
    if (id < t->shapes.count)
        return id;
    shape *s = ARENA_NEW(t->arena, shape);
    *s = (shape){.op = d->op,
                 .parent = d->parent,
                 .other = d->other,
                 .word = d->word,
                 .type = d->type,
                 .site = d->site,
                 .via = d->via,
                 .non_uniform = non_uniform,
                 .aliased = d->aliased};
    describe(t, s);
    VEC_PUSH(t->arena, &t->shapes, s);
    return id;
}

shape_id shape_of_root(shape_table *t, const ir_inst *def)
{
    const ir_module *m = t->policy->m;
    bool aliased = def->op == SpvOpFunctionParameter && ir_find_decoration(m, def->id, SpvDecorationAliased);
    aliased |= ir_storage_of(m, def->type) == SpvStorageClassPhysicalStorageBuffer;
    return shape_make(t, (shape){.op = ir_function_of(def) ? SHAPE_LOCAL : SHAPE_GLOBAL,
                                 .word = def->id,
                                 .type = def->type,
                                 .aliased = aliased});
}

bool shape_is_holder(const shape_table *t, shape_id id)
{
    return policy_is_holder(t->policy, shape_at(t, id)->storage, shape_at(t, id)->target);
}

shape_id shape_member(shape_table *t, shape_id base, uint32_t member)
{
    return shape_make(t, (shape){.op = SHAPE_MEMBER, .parent = base, .word = member});
}

shape_id shape_load(shape_table *t, shape_id pointer, ir_id declared)
{
    return shape_make(
        t, (shape){.op = SHAPE_LOAD, .parent = pointer, .type = shape_at(t, pointer)->target ? 0 : declared});
}

shape_id shape_sampled(shape_table *t, shape_id image, shape_id sampler, ir_id declared)
{
    enum { DEPTH = 2 };
    const ir_module *m = t->policy->m;
    const ir_inst *real = ir_def(m, shape_at(t, image)->target),
                  *said = ir_def(m, ir_word(ir_def(m, declared), 0));
    bool is_kept = said != real && said->op == SpvOpTypeImage && said->count == real->count;
    for (uint32_t i = 0; is_kept && i < real->count; i++)
        is_kept = i == DEPTH || said->ops[i] == real->ops[i];
    return shape_make(
        t, (shape){.op = SHAPE_SAMPLED, .parent = image, .other = sampler, .type = is_kept ? declared : 0});
}

/* Front ends decorate the index, the chain, or only what they load through it. */
static bool is_non_uniform(const ir_module *m, const ir_inst *chain, ir_id index)
{
    if (ir_find_decoration(m, index, SpvDecorationNonUniform) ||
        ir_find_decoration(m, chain->id, SpvDecorationNonUniform))
        return true;
    IR_EACH_USE(use, m, chain->id)
        if ((ir_is_handle(m, use->user->type) || ir_is_pointer(m, use->user->type)) &&
            ir_find_decoration(m, use->user->id, SpvDecorationNonUniform))
            return true;
    return false;
}

static shape_id run_time_step(shape_table *t, shape_id base, const ir_inst *chain, ir_id index)
{
    shape step = {.op = SHAPE_INDEX, .parent = base};
    if (shape_at(t, base)->needs_uniform_index) {
        step.non_uniform = is_non_uniform(t->policy->m, chain, index);
        step.site = step.non_uniform ? 0 : chain->id;
    }
    return shape_make(t, step);
}

shape_id shape_step(shape_table *t, shape_id base, const ir_inst *chain, ir_id index)
{
    const ir_module *m = t->policy->m;
    const shape *s = shape_at(t, base);
    uint32_t constant;
    if (ir_const_u32_value(m, index, &constant)) {
        bool has_own_cells = shape_is_holder(t, base) && ir_is_array(m, s->target) &&
                             policy_is_spread(t->policy, s->target) &&
                             constant < ir_member_count(m, s->target);
        if (ir_op_of(m, s->target) == SpvOpTypeStruct || s->needs_uniform_index || has_own_cells)
            return shape_member(t, base, constant);
    } else if (s->needs_uniform_index && ir_is_constant(ir_def(m, index))) {
        return shape_make(t, (shape){.op = SHAPE_FIXED, .parent = base, .word = index});
    }
    return run_time_step(t, base, chain, index);
}

uint32_t shape_recipe_base(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == SpvOpImageTexelPointer)
        return 0;

    IR_EACH_ID_OPERAND(i, inst)
        if (ir_is_pointer(m, ir_type_of(m, inst->ops[i])))
            return i;
    return inst->count;
}

bool shape_has_recipe(const ir_module *m, const ir_inst *inst)
{
    switch ((uint32_t)inst->op) {
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
    case OP_BUFFER_POINTER_EXT:
        if (ir_pointee_of(m, ir_word(inst, shape_recipe_base(m, inst))))
            return false;
        break;
    case SpvOpImageTexelPointer:
    case SpvOpConvertUToAccelerationStructureKHR:
    case SpvOpConvertUToImageNV:
    case SpvOpConvertUToSamplerNV:
    case SpvOpConvertUToSampledImageNV:
        break;
    default:
        return false;
    }
    uint32_t base = shape_recipe_base(m, inst);
    for (uint32_t i = 0; i < inst->count; i++)
        if (i != base && ir_function_of(ir_def(m, inst->ops[i])) &&
            !parts_in_type(m, ir_type_of(m, inst->ops[i])))
            return false;
    return true;
}

static shape_id follow_recipe(shape_table *t, const ir_inst *inst, shape_id base)
{
    ir_module *m = t->policy->m;
    bool is_texel = inst->op == SpvOpImageTexelPointer;
    bool is_multisampled = is_texel && ir_word(ir_def(m, shape_at(t, base)->target), 4);
    uint32_t base_operand = shape_recipe_base(m, inst);
    t->scratch.count = 0;
    VEC_PUSH(t->arena, &t->scratch, inst->op);
    for (uint32_t i = 0; i < inst->count; i++) {
        const ir_inst *operand = ir_def(m, inst->ops[i]);
        /* Pointers to texels of one image share a shape, but without multisampling the sample must be a
         * constant. */
        bool varies = is_texel && (i == 1 || is_multisampled) && parts_in_type(m, operand->type);
        if (i == base_operand)
            u32_vec_append(t->arena, &t->scratch, WORDS(RECIPE_BASE, 0));
        else if (varies || ir_function_of(operand))
            u32_vec_append(t->arena, &t->scratch, WORDS(RECIPE_PARTS, operand->type));
        else
            u32_vec_append(t->arena, &t->scratch, WORDS(RECIPE_GLOBAL, operand->id));
    }
    shape made = {.op = SHAPE_RECIPE, .parent = base, .type = inst->type};
    made.word = interner_add(t->arena, &t->recipes, t->scratch.items, t->scratch.count);
    if (is_texel && ir_storage_of(m, inst->type) != SpvStorageClassImage)
        made.type = ir_type_pointer(m, SpvStorageClassImage, ir_pointee(m, inst->type));
    return shape_make(t, made);
}

static uint32_t array_stride(const ir_module *m, ir_id type)
{
    const ir_inst *stride = ir_find_decoration(m, type, SpvDecorationArrayStride);
    return stride ? stride->ops[2] : 0;
}

/* The first step of an OpPtrAccessChain adds to the index that its base ends in. */
static shape_id move_along_array(shape_table *t, const ir_inst *chain, shape_id base)
{
    ir_module *m = t->policy->m;
    const shape *s = shape_at(t, base);
    uint64_t element;
    if (ir_const_value(m, chain->ops[1], &element) && !element)
        return base;
    ir_id array = shape_at(t, s->parent)->target;
    bool is_element = (s->op == SHAPE_INDEX || s->op == SHAPE_MEMBER || s->op == SHAPE_FIXED) &&
                      ir_op_of(m, array) != SpvOpTypeStruct;
    uint32_t own = array_stride(m, ir_type_of(m, chain->ops[0])), real = array_stride(m, array);
    if (ir_op_of(m, array) == SpvOpTypeVector && real != own)
        real = ir_width(m, array) / 8;
    if (!is_element || (real && own % real)) {
        diagnose_step(m, chain, is_element);
        return SHAPE_NULL;
    }
    map_put(t->arena, &t->step_sizes, map_pair(chain->id, base), own && real ? own / real : 1);
    return s->op == SHAPE_INDEX && !s->site ? base : run_time_step(t, s->parent, chain, chain->ops[1]);
}

static shape_id derive(shape_table *t, const ir_inst *inst, shape_id base, shape_id other)
{
    const ir_module *m = t->policy->m;
    const shape *s = shape_at(t, base);
    switch (inst->op) {
    case SpvOpCopyObject:
        return base;
    case SpvOpSampledImage:
        if (!s->is_handle || ir_op_of(m, s->target) != SpvOpTypeImage)
            return SHAPE_NULL;
        return shape_sampled(t, base, other, inst->type);
    case SpvOpImage:
        if (!s->is_handle || ir_op_of(m, s->target) != SpvOpTypeSampledImage)
            return SHAPE_NULL;
        return s->op == SHAPE_SAMPLED ? s->parent : shape_make(t, (shape){.op = SHAPE_IMAGE, .parent = base});
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return s->is_handle ? SHAPE_NULL : move_along_array(t, inst, base);
    case SpvOpImageTexelPointer:
        /* See prepare_accesses. */
        if (s->is_handle)
            return s->op == SHAPE_LOAD ? follow_recipe(t, inst, s->parent) : SHAPE_NULL;
        return follow_recipe(t, inst, base);
    default:
        return s->is_handle || s->depth > MAX_SHAPE_DEPTH ? SHAPE_NULL : follow_recipe(t, inst, base);
    }
}

shape_id shape_derive(shape_table *t, const ir_inst *inst, shape_id base, shape_id other)
{
    shape_id derived = derive(t, inst, base, other);
    if (!derived)
        ir_error(t->policy->m, DIAG_MALFORMED, inst,
                 "this instruction does not fit what its operand really is");
    return derived;
}

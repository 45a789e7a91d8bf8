#include "pointer/access_path.h"

#include "analysis/roots.h"
#include "ir/verify.h"
#include "pointer/diagnose.h"
#include "pointer/indices.h"

/* So code may recurse on an access path's parents. */
enum { MAX_PATH_DEPTH = 2 * IR_MAX_TYPE_DEPTH };

path_table path_table_make(const policy *p, arena *a)
{
    path_table t = {.policy = p, .arena = a};
    access_path *null = ARENA_NEW(a, access_path);
    null->storage = SpvStorageClassMax;
    VEC_PUSH(a, &t.paths, null);
    return t;
}

static void take_declared_type(const ir_module *m, access_path *s)
{
    s->is_handle = !ir_is_pointer(m, s->type);
    s->storage = ir_storage_of(m, s->type);
    s->target = s->is_handle ? s->type : ir_pointee(m, s->type);
}

static void describe_root(const ir_module *m, access_path *s)
{
    take_declared_type(m, s);
    s->needs_uniform_index = s->storage == SpvStorageClassUniformConstant ||
                             (s->op == PATH_GLOBAL && (s->storage == SpvStorageClassUniform ||
                                                       s->storage == SpvStorageClassStorageBuffer));
    s->is_local = s->op != PATH_GLOBAL;
    const ir_block *block = s->op == PATH_LOCAL ? ir_block_of(ir_def(m, s->word)) : NULL;
    s->is_fleeting = block && block != block->function->first;
}

static void describe_recipe(const path_table *t, access_path *s)
{
    const ir_module *m = t->policy->m;
    word_span recipe = interner_get(&t->recipes, s->word);
    take_declared_type(m, s);
    for (uint32_t i = 1; i < recipe.count; i += 2)
        if (recipe.words[i] == RECIPE_INDICES)
            s->index_count += indices_in_type(m, recipe.words[i + 1]);
}

static void inherit(access_path *s, const access_path *from)
{
    s->non_uniform |= from->non_uniform;
    s->is_local |= from->is_local;
    s->is_fleeting |= from->is_fleeting;
    s->has_uniform_index |= from->has_uniform_index;
    s->index_count += from->index_count;
    s->depth = from->depth >= s->depth ? from->depth + 1 : s->depth;
}

static void describe(const path_table *t, access_path *s)
{
    ir_module *m = t->policy->m;
    const access_path *parent = path_at(t, s->parent);
    s->has_uniform_index = s->site;
    inherit(s, parent);
    inherit(s, path_at(t, s->other));
    s->root = s->parent ? parent->root : t->paths.count;
    s->is_handle = true;
    s->storage = SpvStorageClassMax;
    if (s->op == PATH_RECIPE) {
        describe_recipe(t, s);
    } else if (!s->parent) {
        describe_root(m, s);
    } else if (s->op == PATH_LOAD) {
        s->target = s->type ? s->type : parent->target;
    } else if (s->op == PATH_SAMPLED) {
        s->target = s->type ? s->type : ir_intern(m, SpvOpTypeSampledImage, 0, &parent->target, 1);
    } else if (s->op == PATH_IMAGE) {
        s->target = ir_word(ir_def(m, parent->target), IR_ELEMENT_TYPE);
    } else {
        s->is_handle = false;
        s->storage = parent->storage;
        s->target = ir_member_type(m, parent->target, s->op == PATH_MEMBER ? s->word : 0);
        s->needs_uniform_index = parent->needs_uniform_index ||
                                 s->storage == SpvStorageClassUniformConstant ||
                                 s->storage == SpvStorageClassPushConstant;
        s->index_count += s->op == PATH_INDEX;
    }
    s->needs_uniform_index &= ir_is_array(m, s->target);
}

path_id path_make(path_table *t, access_path description)
{
    const access_path *d = &description;
    bool non_uniform =
        d->non_uniform || path_at(t, d->parent)->non_uniform || path_at(t, d->other)->non_uniform;
    path_id id = interner_add(
        t->arena, &t->path_keys,
        WORDS(d->op, d->parent, d->other, d->word, d->type, d->site, d->via, non_uniform, d->aliased));
    if (id < t->paths.count)
        return id;
    access_path *s = ARENA_NEW(t->arena, access_path);
    *s = (access_path){.op = d->op,
                       .parent = d->parent,
                       .other = d->other,
                       .word = d->word,
                       .type = d->type,
                       .site = d->site,
                       .via = d->via,
                       .non_uniform = non_uniform,
                       .aliased = d->aliased};
    describe(t, s);
    VEC_PUSH(t->arena, &t->paths, s);
    return id;
}

path_id path_of_root(path_table *t, const ir_inst *def)
{
    const ir_module *m = t->policy->m;
    bool aliased = def->op == SpvOpFunctionParameter && ir_find_decoration(m, def->id, SpvDecorationAliased);
    aliased |= ir_storage_of(m, def->type) == SpvStorageClassPhysicalStorageBuffer;
    return path_make(t, (access_path){.op = ir_function_of(def) ? PATH_LOCAL : PATH_GLOBAL,
                                      .word = def->id,
                                      .type = def->type,
                                      .aliased = aliased});
}

bool path_is_holder(const path_table *t, path_id id)
{
    return policy_is_holder(t->policy, path_at(t, id)->storage, path_at(t, id)->target);
}

path_id path_member(path_table *t, path_id base, uint32_t member)
{
    return path_make(t, (access_path){.op = PATH_MEMBER, .parent = base, .word = member});
}

path_id path_load(path_table *t, path_id pointer, ir_id declared)
{
    return path_make(t, (access_path){.op = PATH_LOAD,
                                      .parent = pointer,
                                      .type = path_at(t, pointer)->target ? 0 : declared});
}

path_id path_sampled(path_table *t, path_id image, path_id sampler, ir_id declared)
{
    const ir_module *m = t->policy->m;
    const ir_inst *real = ir_def(m, path_at(t, image)->target),
                  *said = ir_def(m, ir_word(ir_def(m, declared), IR_ELEMENT_TYPE));
    bool is_kept = said != real && said->op == SpvOpTypeImage && said->count == real->count;
    for (uint32_t i = 0; is_kept && i < real->count; i++)
        is_kept = i == IR_IMAGE_DEPTH || said->ops[i] == real->ops[i];
    return path_make(
        t,
        (access_path){.op = PATH_SAMPLED, .parent = image, .other = sampler, .type = is_kept ? declared : 0});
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

static path_id run_time_step(path_table *t, path_id base, const ir_inst *chain, ir_id index)
{
    access_path step = {.op = PATH_INDEX, .parent = base};
    if (path_at(t, base)->needs_uniform_index) {
        step.non_uniform = is_non_uniform(t->policy->m, chain, index);
        step.site = step.non_uniform ? 0 : chain->id;
    }
    return path_make(t, step);
}

path_id path_step(path_table *t, path_id base, const ir_inst *chain, ir_id index)
{
    const ir_module *m = t->policy->m;
    const access_path *s = path_at(t, base);
    uint32_t constant;
    if (ir_const_u32_value(m, index, &constant)) {
        bool has_own_cells = path_is_holder(t, base) && ir_is_array(m, s->target) &&
                             policy_is_spread(t->policy, s->target) &&
                             constant < ir_member_count(m, s->target);
        if (ir_op_of(m, s->target) == SpvOpTypeStruct || s->needs_uniform_index || has_own_cells)
            return path_member(t, base, constant);
    } else if (s->needs_uniform_index && ir_is_constant(ir_def(m, index))) {
        return path_make(t, (access_path){.op = PATH_FIXED, .parent = base, .word = index});
    }
    return run_time_step(t, base, chain, index);
}

uint32_t path_recipe_base(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == SpvOpImageTexelPointer)
        return 0;

    IR_EACH_ID_OPERAND(i, inst)
        if (ir_is_pointer(m, ir_type_of(m, inst->ops[i])))
            return i;
    return inst->count;
}

bool path_has_recipe(const ir_module *m, const ir_inst *inst)
{
    switch ((uint32_t)inst->op) {
    case SpvOpUntypedAccessChainKHR:
    case SpvOpUntypedInBoundsAccessChainKHR:
    case OP_BUFFER_POINTER_EXT:
        if (ir_pointee_of(m, ir_word(inst, path_recipe_base(m, inst))))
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
    uint32_t base = path_recipe_base(m, inst);
    for (uint32_t i = 0; i < inst->count; i++)
        if (i != base && ir_function_of(ir_def(m, inst->ops[i])) &&
            !indices_in_type(m, ir_type_of(m, inst->ops[i])))
            return false;
    return true;
}

static path_id follow_recipe(path_table *t, const ir_inst *inst, path_id base)
{
    ir_module *m = t->policy->m;
    bool is_texel = inst->op == SpvOpImageTexelPointer;
    bool is_multisampled = is_texel && ir_image_of(m, path_at(t, base)->target).multisampled;
    uint32_t base_operand = path_recipe_base(m, inst);
    t->scratch.count = 0;
    VEC_PUSH(t->arena, &t->scratch, inst->op);
    for (uint32_t i = 0; i < inst->count; i++) {
        const ir_inst *operand = ir_def(m, inst->ops[i]);
        /* Pointers to texels of one image share an access path, but without multisampling the sample must be
         * a constant. */
        bool varies = is_texel && (i == 1 || is_multisampled) && indices_in_type(m, operand->type);
        if (i == base_operand)
            u32_vec_append(t->arena, &t->scratch, WORDS(RECIPE_BASE, 0));
        else if (varies || ir_function_of(operand))
            u32_vec_append(t->arena, &t->scratch, WORDS(RECIPE_INDICES, operand->type));
        else
            u32_vec_append(t->arena, &t->scratch, WORDS(RECIPE_GLOBAL, operand->id));
    }
    access_path made = {.op = PATH_RECIPE, .parent = base, .type = inst->type};
    made.word = interner_add(t->arena, &t->recipes, t->scratch.items, t->scratch.count);
    if (is_texel && ir_storage_of(m, inst->type) != SpvStorageClassImage)
        made.type = ir_type_pointer(m, SpvStorageClassImage, ir_pointee(m, inst->type));
    return path_make(t, made);
}

static uint32_t array_stride(const ir_module *m, ir_id type)
{
    const ir_inst *stride = ir_find_decoration(m, type, SpvDecorationArrayStride);
    return stride ? ir_decoration_value(stride) : 0;
}

/* The stride of a pointer's type counts only in memory with an explicit layout. */
static uint32_t pointer_stride(const path_table *t, const ir_inst *chain, const access_path *base)
{
    const ir_module *m = t->policy->m;
    bool has_layout = base->storage == SpvStorageClassWorkgroup
                          ? is_workgroup_block(m, path_at(t, base->root)->type)
                          : !ir_is_private_class(base->storage);
    return has_layout ? array_stride(m, ir_type_of(m, ir_base(chain))) : 0;
}

/* The first step of an OpPtrAccessChain adds to the index that its base ends in. */
static path_id move_along_array(path_table *t, const ir_inst *chain, path_id base)
{
    ir_module *m = t->policy->m;
    const access_path *s = path_at(t, base);
    uint64_t element;
    if (ir_const_value(m, ir_element(chain), &element) && !element)
        return base;
    ir_id array = path_at(t, s->parent)->target;
    bool is_element = (s->op == PATH_INDEX || s->op == PATH_MEMBER || s->op == PATH_FIXED) &&
                      ir_op_of(m, array) != SpvOpTypeStruct;
    uint32_t own = pointer_stride(t, chain, s), real = array_stride(m, array);
    if (ir_op_of(m, array) == SpvOpTypeVector && real != own)
        real = ir_width(m, array) / 8;
    if (!is_element || (real && own % real)) {
        diagnose_step(m, chain, is_element);
        return PATH_NULL;
    }
    map_put(t->arena, &t->step_sizes, map_pair(chain->id, base), own && real ? own / real : 1);
    return s->op == PATH_INDEX && !s->site ? base : run_time_step(t, s->parent, chain, ir_element(chain));
}

static path_id derive(path_table *t, const ir_inst *inst, path_id base, path_id other)
{
    const ir_module *m = t->policy->m;
    const access_path *s = path_at(t, base);
    switch (inst->op) {
    case SpvOpCopyObject:
        return base;
    case SpvOpSampledImage:
        if (!s->is_handle || ir_op_of(m, s->target) != SpvOpTypeImage)
            return PATH_NULL;
        return path_sampled(t, base, other, inst->type);
    case SpvOpImage:
        if (!s->is_handle || ir_op_of(m, s->target) != SpvOpTypeSampledImage)
            return PATH_NULL;
        return s->op == PATH_SAMPLED ? s->parent
                                     : path_make(t, (access_path){.op = PATH_IMAGE, .parent = base});
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        return s->is_handle ? PATH_NULL : move_along_array(t, inst, base);
    case SpvOpImageTexelPointer:
        /* See prepare_accesses. */
        if (s->is_handle)
            return s->op == PATH_LOAD ? follow_recipe(t, inst, s->parent) : PATH_NULL;
        return follow_recipe(t, inst, base);
    default:
        return s->is_handle || s->depth > MAX_PATH_DEPTH ? PATH_NULL : follow_recipe(t, inst, base);
    }
}

path_id path_derive(path_table *t, const ir_inst *inst, path_id base, path_id other)
{
    path_id derived = derive(t, inst, base, other);
    if (!derived)
        ir_error(t->policy->m, DIAG_MALFORMED, inst,
                 "this instruction does not fit what its operand really is");
    return derived;
}

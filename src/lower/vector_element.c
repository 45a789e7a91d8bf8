/* Replaces a pointer to one vector component with accesses to the whole vector.
 *
 *   Before:  %p = OpAccessChain %v %i     After:  %old = OpLoad %v
 *            OpStore %p %x                        %new = OpVectorInsertDynamic %old %x %i
 *                                                 OpStore %v %new
 *
 * Requires:   nothing.
 * Guarantees: no Function or Private pointer addresses a vector component, and in a shader every other such
 *             logical pointer is used in the function that forms it.
 * Leaves:     other memory, unless --vector-element=all, since storing the whole vector would race with
 *             stores to the other components; atomic and volatile accesses; physical pointers that escape,
 *             or whose index may run past the vector; 8- or 16-bit components that the module may only
 *             load and store; and a mesh shader's outputs, which it may not read. */
#include "analysis/bounds.h"
#include "analysis/entry_points.h"
#include "analysis/origin.h"
#include "analysis/type_facts.h"
#include "pointer/pointer.h"
#include "transform/dead_code.h"
#include "transform/edits.h"

typedef struct {
    ir_inst *chain; /* Its last index picks the component. */
    ir_id vector_type;
    SpvStorageClass storage;
    ir_id vector; /* The pointer to the whole, once an access has needed it. */
} component;

typedef VEC(component) component_vec;

/* ---- Finding */

static component_vec find_components(const ir_module *m, arena *a)
{
    component_vec found = {0};
    IR_EACH_IN_CODE(inst, m) {
        ir_id vector = ir_indexed_vector(m, inst);
        if (vector)
            VEC_PUSH(a, &found, (component){inst, vector, ir_storage_at(m, ir_base(inst)), 0});
    }
    return found;
}

static bool is_logical(const ir_module *m, const component *c)
{
    return !ir_is_physical(m) && c->storage != SpvStorageClassPhysicalStorageBuffer;
}

static bool is_unshared(const component *c)
{
    return ir_is_private_class(c->storage);
}

/* A use by which the pointer escapes, or that we cannot express on the whole vector. */
static const ir_inst *find_escape(const ir_module *m, const pointer_uses *derived)
{
    VEC_EACH(i, &derived->uses) {
        const pointer_use *use = &derived->uses.items[i];
        if (!is_load_or_store(use) && !ir_is_indirect_access(m, use->user) &&
            !ir_glsl_has(m, use->user, IR_OP_INTERPOLATION) && !ir_is_lifetime_marker(use->user) &&
            ir_class(use->user) != GRAMMAR_CLASS_ATOMIC)
            return use->user;
    }
    return NULL;
}

static bool any_logical_escape(const ir_module *m, arena *a, const component_vec *components)
{
    VEC_EACH(i, components) {
        pointer_uses derived = pointer_uses_of(m, a, components->items[i].chain, false);
        if (is_logical(m, &components->items[i]) && find_escape(m, &derived))
            return true;
    }
    return false;
}

/* Finds a decoration on the variable or on a struct member that leads to the component. */
static ir_inst *find_on_path(const ir_module *m, const pointer_origin *origin, SpvDecoration decoration)
{
    ir_inst *found = ir_find_decoration(m, origin->root->id, decoration);
    ir_id type = ir_pointee(m, origin->root->type);
    VEC_EACH(i, &origin->path) {
        uint32_t member = 0;
        if (!found && ir_op_of(m, type) == SpvOpTypeStruct &&
            ir_const_u32_value(m, origin->path.items[i], &member))
            found = ir_find_member_decoration(m, type, member, decoration);
        type = ir_indexed_type(m, type, origin->path.items[i]);
    }
    return found;
}

static bool is_volatile(const ir_inst *inst)
{
    return ir_access_mask(inst) & SpvMemoryAccessVolatileMask;
}

/* ---- Rewriting */

static ir_id index_of(const component *c)
{
    return c->chain->ops[c->chain->count - 1];
}

/* An index out of range is undefined in a chain and in the Dynamic instructions, but invalid as a literal. */
static bool literal_index(const ir_module *m, const component *c, uint32_t *index)
{
    return ir_const_u32_value(m, index_of(c), index) && *index < ir_member_count(m, c->vector_type);
}

static ir_id vector_pointer(ir_module *m, component *c)
{
    uint64_t element = 0;
    const ir_inst *chain = c->chain;
    bool is_base = chain->count == 2 || (chain->count == 3 && ir_is_ptr_access_chain(chain) &&
                                         ir_const_value(m, ir_element(chain), &element) && !element);
    if (is_base)
        return ir_base(chain);
    if (!c->vector) {
        ir_builder b = ir_before(m, c->chain);
        c->vector = ir_emit(&b, chain->op, ir_type_pointer(m, c->storage, c->vector_type), chain->ops,
                            chain->count - 1);

        ir_copy_precision(m, chain->id, c->vector);
    }
    return c->vector;
}

/* Aligned is about the component's address, so it is lowered to what holds for the start of the vector. A
 * kernel's access without Aligned promises its type's natural alignment, which for the vector would be too
 * much, so it gets the component's. */
static ir_access widen_access(const ir_module *m, const component *c, const ir_inst *inst)
{
    ir_access access = ir_access_of(inst);
    uint32_t size = ir_width(m, c->vector_type) / 8, index = 1;
    if (ir_is_kernel(m) && size && !(access.mask & SpvMemoryAccessAlignedMask)) {
        access.mask |= SpvMemoryAccessAlignedMask;
        access.alignment = size;
    }
    uint32_t offset = literal_index(m, c, &index) ? index * size : size;
    uint32_t step = (uint32_t)lowest_set_bit(offset);
    if (step && step < access.alignment)
        access.alignment = step;
    return access;
}

static void become_extract(ir_module *m, const component *c, ir_inst *inst, ir_id whole)
{
    uint32_t index = 0;
    ir_copy_precision(m, inst->id, whole);
    if (literal_index(m, c, &index))
        ir_rewrite(m, inst, SpvOpCompositeExtract, inst->type, WORDS(whole, index));
    else
        ir_rewrite(m, inst, SpvOpVectorExtractDynamic, inst->type, WORDS(whole, index_of(c)));
}

static void widen_load(ir_module *m, component *c, ir_inst *load)
{
    ir_id pointer = vector_pointer(m, c);
    ir_access access = widen_access(m, c, load);
    ir_builder b = ir_before(m, load);
    become_extract(m, c, load, ir_load_with(&b, c->vector_type, pointer, &access));
}

static void widen_interpolation(ir_module *m, component *c, ir_inst *inst)
{
    uint32_t ops[] = {ir_ext_import(inst), ir_ext_opcode(inst), vector_pointer(m, c),
                      ir_ext_second_argument(inst)};
    ir_builder b = ir_before(m, inst);
    become_extract(m, c, inst, ir_emit(&b, SpvOpExtInst, c->vector_type, ops, inst->count > 3 ? 4 : 3));
}

static void widen_store(ir_module *m, component *c, const pointer_origin *origin, ir_inst *store)
{
    ir_id pointer = vector_pointer(m, c), value = ir_stored_value(store);
    ir_access access = widen_access(m, c, store), read = ir_access_before_store(access);
    ir_builder b = ir_before(m, store);
    b.is_relaxed = find_on_path(m, origin, SpvDecorationRelaxedPrecision);
    ir_id old = ir_load_with(&b, c->vector_type, pointer, &read);
    uint32_t index = 0;
    ir_id whole = literal_index(m, c, &index)
                      ? IR_EMIT(&b, SpvOpCompositeInsert, c->vector_type, value, old, index)
                      : IR_EMIT(&b, SpvOpVectorInsertDynamic, c->vector_type, old, value, index_of(c));
    ir_store_with(&b, pointer, whole, &access);
    ir_remove(m, store);
}

static void allow_reads(ir_module *m, const pointer_origin *origin)
{
    for (ir_inst *annotation; (annotation = find_on_path(m, origin, SpvDecorationNonReadable));)
        ir_undecorate(m, ir_annotated(annotation), SpvDecorationNonReadable);
}

static void widen_use(ir_module *m, component *c, const pointer_origin *origin, ir_inst *user)
{
    if (user->op == SpvOpLoad) {
        widen_load(m, c, user);
    } else if (user->op == SpvOpStore) {
        widen_store(m, c, origin, user);
        allow_reads(m, origin);
    } else if (ir_glsl_has(m, user, IR_OP_INTERPOLATION)) {
        widen_interpolation(m, c, user);
    } else if (ir_is_lifetime_marker(user)) {
        ir_remove(m, user); /* It must not grow to the other components. */
    } else {
        return;
    }
    m->rewrites++;
}

/* The index of a physical pointer may run past its vector, into whatever else the object holds. */
static bool may_overrun(const ir_module *m, const component *c)
{
    const ir_inst *root = origin_root(m, ir_base(c->chain));
    bool is_whole_object = root->op == SpvOpVariable && ir_pointee(m, root->type) == c->vector_type;
    return !is_logical(m, c) && !is_whole_object && !index_is_in_range(m, c->vector_type, index_of(c));
}

/* The accesses are about to take the vector's pointer for their operand, and NonUniform belongs on that. */
static void pass_on_non_uniform(ir_module *m, component *c, const pointer_uses *derived)
{
    VEC_EACH(i, &derived->pointers)
        if (ir_find_decoration(m, derived->pointers.items[i]->id, SpvDecorationNonUniform) &&
            takes_non_uniform(m, vector_pointer(m, c)))
            ir_decorate(m, vector_pointer(m, c), SpvDecorationNonUniform, NULL, 0);
}

static void widen(ir_module *m, arena *a, component *c)
{
    pointer_uses derived = pointer_uses_of(m, a, c->chain, false);
    pointer_origin origin = origin_of(m, a, ir_base(c->chain));
    if (ir_is_access_chain(c->chain))
        u32_vec_append(a, &origin.path, c->chain->ops + IR_CHAIN_INDEX, c->chain->count - 1U);
    if (type_has(m, c->vector_type, TYPE_IS_STORAGE) || find_on_path(m, &origin, SpvDecorationVolatile) ||
        may_overrun(m, c))
        return;
    const ir_inst *escape = find_escape(m, &derived);
    if (escape && is_logical(m, c) && is_unshared(c) && !ir_is_kernel(m)) {
        ir_error(m, DIAG_ILLEGAL, escape,
                 "this instruction needs a real pointer to one component of a vector");
        ir_error_note(m, c->chain, "the pointer is formed here");
        diag_hint(m->diag,
                  "pass a scalar variable and copy it to the component, or add --skip=vector-element");
    }
    if (escape)
        return;

    VEC_EACH(i, &derived.uses) {
        ir_inst *user = derived.uses.items[i].user;
        if (!ir_is_removed(user) && ir_is_indirect_access(m, user) && !is_volatile(user))
            ir_expand_access(m, user);
    }
    derived = pointer_uses_of(m, a, c->chain, false);
    pass_on_non_uniform(m, c, &derived);
    VEC_EACH(i, &derived.uses)
        if (!is_volatile(derived.uses.items[i].user))
            widen_use(m, c, &origin, derived.uses.items[i].user);
    remove_unused_pointers(m, &derived);
}

static pointer_need need_of(const ir_module *m, const ir_inst *inst)
{
    bool is_component = ir_is_access_chain(inst) &&
                        ir_storage_of(m, inst->type) != SpvStorageClassPhysicalStorageBuffer &&
                        ir_indexed_vector(m, inst);
    return is_component ? NEEDS_LOCAL_RESULT : NEEDS_NOTHING;
}

enum { WIDEN_SAFE, WIDEN_ALL };
static const pass_option mode_flag = {
    {"vector-element", "safe|all", "'all' widens accesses to shared memory too"}, .role = OPTION_CONFIGURES};

static void widen_components(pass_context *c)
{
    ir_module *m = c->m;
    bool widens_all = pass_choice(c, &mode_flag) == WIDEN_ALL;
    bool has_mesh_shader = has_stage(m, SpvExecutionModelMeshEXT);
    component_vec components = find_components(m, &c->arena);
    if (any_logical_escape(m, &c->scratch, &components) && pointer_localize(c, need_of))
        components = find_components(m, &c->arena);
    for (uint32_t i = 0; i < components.count && !ir_failed(m); i++) {
        arena_reset(&c->scratch);
        component *each = &components.items[i];
        bool is_write_only = has_mesh_shader && each->storage == SpvStorageClassOutput;
        if (is_unshared(each) || (widens_all && !is_write_only))
            widen(m, &c->scratch, each);
    }
}

static bool is_forbidden(pass_context *c, const ir_inst *chain)
{
    ir_module *m = c->m;
    ir_id vector = ir_points_to_private(m, ir_base(chain)) ? ir_indexed_vector(m, chain) : 0;
    if (!vector || !c->is_structured || ir_is_physical(m) || type_has(m, vector, TYPE_IS_STORAGE) ||
        ir_may_be_decorated(m, SpvDecorationVolatile))
        return false;
    IR_EACH_USE(use, m, chain->id)
        if ((use->user->op == SpvOpLoad || use->user->op == SpvOpStore) && !is_volatile(use->user))
            return true;
    return false;
}

const pass pass_vector_element = {
    {"vector-element", NULL, "removes pointers to one component of a vector"},
    PASS_OPTIONS(&mode_flag),
    .run = widen_components,
    .forbids = {"an access to one component of a local vector",
                {SpvOpAccessChain, SpvOpInBoundsAccessChain},
                is_forbidden},
    .forbids_until_profile = true,
    .forbids_with_true_classes = true,
};

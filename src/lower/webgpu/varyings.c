/* Leaves one 32-bit scalar or vector at each location of a stage's interface.
 *
 *   Before:  layout(location = 2) in mat3 m;      After:  layout(location = 2) in vec3 m0;  ... m1, m2
 *                                                         mat3 m = mat3(m0, m1, m2);      (Private)
 *
 * The old variable becomes Private, and the entry point copies it in at its start, or out where it returns.
 * Variables that share a location by their Component become one vector of four. Halves become floats.
 *
 * Guarantees: interpolation is decorated as WGSL wants it, and no output has an initializer. */

#include "lower/webgpu/webgpu.h"

static const SpvDecoration qualifiers[] = {SpvDecorationFlat, SpvDecorationNoPerspective,
                                           SpvDecorationCentroid, SpvDecorationSample};
enum { FLAT = 1, NO_PERSPECTIVE = 2, CENTROID = 4, SAMPLE = 8 }; /* By their index there. */
enum { MOST_LOCATIONS = 1024 };

/* A scalar or vector in a variable. */
typedef struct {
    ir_inst *variable;
    u32_vec path;
    ir_id type;
    uint32_t location, component, qualifiers;
    uint32_t index; /* For dual-source blending. */
} leaf;

typedef struct {
    pass_context *c;
    ir_inst *entry_point;
    VEC(leaf) leaves;
    uint32_t next_location;
    map packed; /* The locations with a Component other than 0. */
    map flat;   /* The new variable at each location. */
} flattener;

static uint64_t key_of(const leaf *l)
{
    return map_pair(ir_storage_class(l->variable) << 1 | (l->index != 0), l->location);
}

/* ---- Finding the leaves */

static bool read_decoration(const ir_module *m, ir_id id, uint32_t member, SpvDecoration decoration,
                            uint32_t *value)
{
    return member == IR_NO_MEMBER ? ir_decoration_literal(m, id, decoration, value)
                                  : ir_member_decoration_literal(m, id, member, decoration, value);
}

static void read_decorations(flattener *f, leaf *l, ir_id id, uint32_t member)
{
    const ir_module *m = f->c->m;
    uint32_t unused;
    read_decoration(m, id, member, SpvDecorationLocation, &f->next_location);
    read_decoration(m, id, member, SpvDecorationComponent, &l->component);
    read_decoration(m, id, member, SpvDecorationIndex, &l->index);
    for (uint32_t i = 0; i < COUNT_OF(qualifiers); i++)
        l->qualifiers |= (uint32_t)read_decoration(m, id, member, qualifiers[i], &unused) << i;
}

static void find_leaves(flattener *f, leaf whole)
{
    ir_module *m = f->c->m;
    arena *a = &f->c->arena;
    SpvOp kind = ir_op_of(m, whole.type);
    if (f->leaves.count > MOST_LOCATIONS) {
        ir_error(m, DIAG_LIMIT, whole.variable, "a stage's interface may have at most %d locations",
                 MOST_LOCATIONS);
    } else if (kind != SpvOpTypeStruct && kind != SpvOpTypeArray && kind != SpvOpTypeMatrix) {
        whole.location = f->next_location++;
        VEC_PUSH(a, &f->leaves, whole);
        if (whole.component)
            map_put(a, &f->packed, key_of(&whole), 1);
        return;
    }
    for (uint32_t i = 0; i < ir_member_count(m, whole.type) && !ir_failed(m); i++) {
        leaf part = whole;
        part.type = ir_member_type(m, whole.type, i);
        part.path = (u32_vec){0};
        u32_vec_append(a, &part.path, whole.path.items, whole.path.count);
        VEC_PUSH(a, &part.path, i);
        if (kind == SpvOpTypeStruct)
            read_decorations(f, &part, whole.type, i);
        find_leaves(f, part);
    }
}

/* The new variables go by location, so two leaves may share one only in different components. */
static void check_components(flattener *f)
{
    ir_module *m = f->c->m;
    map taken = {0};
    VEC_EACH(i, &f->leaves) {
        const leaf *l = &f->leaves.items[i];
        uint32_t count = ir_component_count(m, l->type);
        bool fits = count <= 4 && l->component <= 4 - count;
        uint32_t own = fits ? ((1U << count) - 1) << l->component : 0, others = map_get(&taken, key_of(l));
        if (!fits || own & others) {
            ir_error(m, DIAG_ILLEGAL, l->variable,
                     "this variable does not fit in what is free of location %u", l->location);
            diag_hint(m->diag, "give each input and output a location and components of its own");
            return;
        }
        map_put(&f->c->arena, &taken, key_of(l), own | others);
    }
}

static bool is_varying(const ir_module *m, const ir_inst *variable)
{
    return variable->op == SpvOpVariable &&
           (ir_storage_class(variable) == SpvStorageClassInput ||
            ir_storage_class(variable) == SpvStorageClassOutput) &&
           built_in_of(m, variable->id) == SpvBuiltInMax &&
           !ir_find_member_decoration(m, ir_pointee(m, variable->type), 0, SpvDecorationBuiltIn) &&
           !ir_find_decoration(m, variable->id, SpvDecorationPerVertexKHR);
}

/* ---- The new variables */

static bool is_between_stages(const ir_inst *entry_point, const ir_inst *variable)
{
    return (ir_execution_model(entry_point) == SpvExecutionModelVertex) ==
           (ir_storage_class(variable) == SpvStorageClassOutput);
}

/* Integers are flat in both stages, and flat takes no other qualifier. */
static void qualify(flattener *f, ir_id variable, const leaf *l)
{
    ir_module *m = f->c->m;
    uint32_t wanted = l->qualifiers & SAMPLE ? l->qualifiers & ~(uint32_t)CENTROID : l->qualifiers;
    if (l->qualifiers & FLAT || ir_op_of(m, ir_scalar_type(m, l->type)) != SpvOpTypeFloat)
        wanted = FLAT;
    for (uint32_t i = 0; i < COUNT_OF(qualifiers); i++)
        if (wanted >> i & 1 && is_between_stages(f->entry_point, l->variable))
            ir_decorate(m, variable, qualifiers[i], NULL, 0);
        else
            ir_undecorate(m, variable, qualifiers[i]);
    ir_undecorate(m, variable, SpvDecorationComponent);
}

static ir_id flat_variable(flattener *f, const leaf *l)
{
    ir_module *m = f->c->m;
    if (map_get(&f->flat, key_of(l)))
        return map_get(&f->flat, key_of(l));
    ir_id scalar = ir_scalar_type(m, l->type);
    if (ir_op_of(m, scalar) == SpvOpTypeFloat && ir_width(m, scalar) == 16)
        scalar = ir_type_float(m, 32);
    uint32_t count = map_get(&f->packed, key_of(l)) ? 4 : ir_component_count(m, l->type);
    ir_id variable = ir_add_global(m, ir_storage_class(l->variable), ir_type_vector(m, scalar, count));
    ir_decorate(m, variable, SpvDecorationLocation, &l->location, 1);
    ir_copy_decoration(m, l->variable->id, variable, SpvDecorationIndex);
    if (ir_name(m, l->variable->id))
        ir_set_name(m, variable,
                    arena_printf(&m->arena, "%.1000s_%u", ir_name(m, l->variable->id), l->location));
    qualify(f, variable, l);
    ir_append_operands(m, f->entry_point, &variable, 1);
    map_put(&f->c->arena, &f->flat, key_of(l), variable);
    return variable;
}

static ir_id pointer_to(ir_builder *b, const leaf *l)
{
    ir_id *indices = ARENA_ARRAY(&b->m->arena, ir_id, l->path.count);
    VEC_EACH(i, &l->path)
        indices[i] = ir_const_u32(b->m, l->path.items[i]);
    return ir_access_chain(b, l->variable->id, indices, l->path.count);
}

static ir_id converted(ir_builder *b, ir_id value, ir_id type)
{
    bool is_float = ir_op_of(b->m, ir_scalar_type(b->m, type)) == SpvOpTypeFloat;
    return is_float
               ? with_float_width(b, value, ir_width(b->m, type))
               : as_type(b, value, shaped_like(b->m, ir_type_of(b->m, value), ir_scalar_type(b->m, type)));
}

static void copy_in(ir_builder *b, const leaf *l, ir_id flat)
{
    ir_module *m = b->m;
    ir_id value = ir_load(b, flat), type = ir_type_of(m, value);
    uint32_t count = ir_component_count(m, l->type), first = l->component;
    if (count == 1 && ir_component_count(m, type) > 1)
        value = ir_extract(b, value, &first, 1);
    else if (count < ir_component_count(m, type))
        value = ir_emit(b, SpvOpVectorShuffle, shaped_like(m, l->type, ir_scalar_type(m, type)),
                        (const uint32_t[]){value, value, first, first + 1, first + 2}, 2 + count);
    value = converted(b, value, l->type);
    ir_store(b, pointer_to(b, l), value);
}

static void copy_out(ir_builder *b, const leaf *l, ir_id flat)
{
    ir_module *m = b->m;
    ir_id type = ir_pointee_of(m, flat), value = converted(b, ir_load(b, pointer_to(b, l)), type);
    uint32_t count = ir_component_count(m, l->type);
    if (count == ir_component_count(m, type)) {
        ir_store(b, flat, value);
        return;
    }
    for (uint32_t i = 0; i < count; i++) {
        ir_id index = ir_const_u32(m, l->component + i), part = ir_extract(b, value, &i, count > 1);
        ir_store(b, ir_access_chain(b, flat, &index, 1), part);
    }
}

/* `marks` has the variables that become Private. */
static void flatten(flattener *f)
{
    pass_context *c = f->c;
    ir_module *m = c->m;
    const ir_function *function = function_of_entry_point(m, f->entry_point);
    ir_inst_vec returns = returns_of(&c->arena, function);
    ir_builder start = at_start_of(m, function);
    VEC_EACH(i, &f->leaves) {
        const leaf *l = &f->leaves.items[i];
        if (!pass_mark(c, l->variable->id)) {
            qualify(f, l->variable->id, l);
        } else if (ir_storage_class(l->variable) == SpvStorageClassInput) {
            copy_in(&start, l, flat_variable(f, l));
        } else {
            ir_id flat = flat_variable(f, l);
            VEC_EACH(k, &returns) {
                ir_builder end = ir_before(m, returns.items[k]);
                copy_out(&end, l, flat);
            }
        }
    }
}

static flattener survey(pass_context *c, ir_inst *entry_point)
{
    ir_module *m = c->m;
    flattener f = {.c = c, .entry_point = entry_point};
    map seen = {0};
    for (uint32_t i = ir_interface_start(entry_point); i < entry_point->count; i++) {
        ir_inst *variable = ir_def(m, entry_point->ops[i]);
        if (!is_varying(m, variable) || map_get(&seen, variable->id))
            continue;
        map_put(&c->arena, &seen, variable->id, 1);
        leaf whole = {.variable = variable, .type = ir_pointee(m, variable->type)};
        read_decorations(&f, &whole, variable->id, IR_NO_MEMBER);
        find_leaves(&f, whole);
    }
    VEC_EACH(i, &f.leaves) {
        const leaf *l = &f.leaves.items[i];
        bool is_half =
            ir_op_of(m, ir_scalar_type(m, l->type)) == SpvOpTypeFloat && ir_width(m, l->type) == 16;
        if (ir_width(m, l->type) != 32 && !is_half)
            no_form(m, l->variable, "inputs or outputs of this width", "use 32-bit numbers");
        if (is_half)
            ir_add_capability(m, SpvCapabilityFloat16);
        if (l->path.count || is_half || map_get(&f.packed, key_of(l)))
            pass_set_mark(c, l->variable->id, 1);
    }
    if (!ir_failed(m))
        check_components(&f);
    return f;
}

/* A struct that is no longer in an interface may not have its decorations. */
static void clean_types(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_SAFE(annotation, &m->sections[IR_DECORATIONS]) {
        SpvDecoration decoration = ir_decoration_in(annotation);
        bool is_of_interface = decoration == SpvDecorationLocation || decoration == SpvDecorationComponent;
        for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
            is_of_interface |= decoration == qualifiers[i];
        if (annotation->op == SpvOpMemberDecorate && is_of_interface)
            ir_remove(m, annotation);
    }
}

static void flatten_varyings(pass_context *c)
{
    ir_module *m = c->m;
    VEC(flattener) stages = {0};
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS])
        VEC_PUSH(&c->arena, &stages, survey(c, entry_point));
    VEC_EACH(i, &stages)
        if (!ir_failed(m))
            flatten(&stages.items[i]);
    bool has_any = false;
    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        if (global->op != SpvOpVariable)
            continue;
        has_any |= pass_mark(c, global->id) != 0;
        if (pass_mark(c, global->id))
            make_private(c, global);
        else if (ir_storage_class(global) == SpvStorageClassOutput)
            store_initializer(c, global);
    }
    if (has_any)
        clean_types(c);
}

const pass pass_varyings = {
    {"varyings", NULL, "splits matrix, array and block varyings into a vector for each location"},
    .selection = PASS_ON_REQUEST,
    .applies = has_only_webgpu_stages,
    .run = flatten_varyings,
};

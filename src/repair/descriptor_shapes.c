/* Gives DXC's resources the shapes that Vulkan can bind: one descriptor, or one array of them.
 *
 *   Texture2D t[2][3];                       t[6], with t[i][j] at 3 * i + j
 *   struct { Texture2D t; Sampler s; } g;    g.t at g's binding, and g.s at the next
 *
 * An array in a struct takes a binding number for each element, which is what DXC reserves. */
#include "analysis/host_changes.h"
#include "transform/pass.h"

#include "analysis/origin.h"
#include "analysis/pointer_uses.h"
#include "transform/descriptors.h"

enum { MAX_PARTS = 1 << 16 };

static bool holds_structs(const ir_module *m, ir_id type)
{
    return ir_op_of(m, ir_without_arrays(m, type)) == SpvOpTypeStruct;
}

/* Replaces the use's pointer by a chain from `variable`. */
static void repoint(ir_builder *b, const pointer_use *use, ir_id variable, const pointer_origin *origin,
                    uint32_t skipped)
{
    uint32_t count = origin->path.count - skipped;
    ir_id pointer = ir_access_chain(b, variable, count ? origin->path.items + skipped : NULL, count);
    if (count)
        ir_copy_decorations(b->m, use->pointer, pointer);
    if (count && origin->non_uniform)
        ir_decorate(b->m, pointer, SpvDecorationNonUniform, NULL, 0);
    ir_set_operand(b->m, use->user, use->operand, pointer);
}

/* ---- Arrays of arrays. */

/* An index of specialization constants stays a constant, since any other needs a dynamic indexing capability.
 */
static ir_id compute_index(ir_builder *b, SpvOp op, const ir_id *operands, uint32_t count)
{
    ir_module *m = b->m;
    for (uint32_t i = 0; i < count; i++)
        if (!ir_is_constant(ir_def(m, operands[i])))
            return ir_emit(b, op, ir_type_u32(m), operands, count);
    return ir_intern(m, SpvOpSpecConstantOp, ir_type_u32(m),
                     (const uint32_t[]){op, operands[0], operands[count - 1]}, 1 + count);
}

static ir_id add_index(ir_builder *b, ir_id sum, uint32_t length, ir_id index)
{
    ir_module *m = b->m;
    uint32_t x, y;
    bool is_known = ir_const_u32_value(m, sum, &x);
    if (is_known && ir_const_u32_value(m, index, &y))
        return ir_const_u32(m, x * length + y);
    if (ir_width(m, ir_type_of(m, index)) != 32)
        index = compute_index(b, SpvOpSConvert, WORDS(index));
    if (is_known && !x)
        return index;
    ir_id scaled = is_known ? ir_const_u32(m, x * length)
                            : compute_index(b, SpvOpIMul, (const ir_id[]){sum, ir_const_u32(m, length)}, 2);
    return compute_index(b, SpvOpIAdd, WORDS(scaled, index));
}

/* Leaves what it cannot flatten for the validator to name. */
static void flatten(ir_module *m, arena *a, ir_inst *variable)
{
    ir_id outer = ir_pointee(m, variable->type), element = outer;
    bool is_unbounded = ir_op_of(m, outer) == SpvOpTypeRuntimeArray;
    u32_vec lengths = {0};
    uint64_t total = 1;
    for (; ir_is_array(m, element); element = ir_member_type(m, element, 0)) {
        VEC_PUSH(a, &lengths, is_unbounded && element == outer ? 1 : ir_member_count(m, element));
        total *= VEC_LAST(&lengths);
        if (!total || total > UINT32_MAX)
            return;
    }
    pointer_uses derived = pointer_uses_of(m, a, variable, false);
    pointer_origin *origins = ARENA_ARRAY(a, pointer_origin, derived.uses.count);
    VEC_EACH(i, &derived.uses) {
        const ir_inst *user = derived.uses.items[i].user;
        origins[i] = origin_of(m, a, derived.uses.items[i].pointer);
        if (ir_block_of(user) && (origins[i].path.count < lengths.count || user->op == SpvOpPhi))
            return;
    }
    ir_id flat = is_unbounded ? ir_intern(m, SpvOpTypeRuntimeArray, 0, &element, 1)
                              : ir_type_array(m, element, ir_const_u32(m, (uint32_t)total));
    ir_set_type(m, variable, ir_type_pointer(m, ir_storage_class(variable), flat));
    m->had_nested_buffer_arrays |= ir_op_of(m, element) == SpvOpTypeStruct;
    VEC_EACH(i, &derived.uses) {
        if (!ir_block_of(derived.uses.items[i].user))
            continue;
        ir_builder b = ir_before(m, derived.uses.items[i].user);
        ir_id index = ir_const_u32(m, 0);
        VEC_EACH(j, &lengths)
            index = add_index(&b, index, lengths.items[j], origins[i].path.items[j]);
        if (origins[i].non_uniform && ir_block_of(ir_def(m, index)))
            ir_decorate(m, index, SpvDecorationNonUniform, NULL, 0);
        origins[i].path.items[lengths.count - 1] = index;
        repoint(&b, &derived.uses.items[i], variable->id, &origins[i], lengths.count - 1);
    }
    VEC_EACH(i, &derived.pointers)
        ir_mark_maybe_dead(m, derived.pointers.items[i]->id);
    m->rewrites++;
}

/* ---- Structs. */

typedef struct {
    ir_id type, variable; /* A leaf gets a variable. */
    uint32_t first_child; /* The index of its first member. */
    const char *name;
    bool is_relaxed;
} part;

typedef VEC(part) part_vec;

static const char *member_name(const ir_module *m, arena *a, const part *whole, uint32_t member)
{
    if (ir_is_array(m, whole->type))
        return arena_printf(a, "%.200s[%u]", whole->name, member);
    IR_EACH_ANNOTATION(annotation, m, whole->type)
        if (annotation->user->op == SpvOpMemberName && ir_annotated_member(annotation->user) == member)
            return arena_printf(a, "%.200s.%.200s", whole->name, ir_string(annotation->user, 2));
    return arena_printf(a, "%.200s.%u", whole->name, member);
}

/* The tree of members down to resources and arrays of them; none if it holds anything else, or too much. */
static part_vec parts_of(const ir_module *m, arena *a, const ir_inst *variable)
{
    part_vec parts = {0};
    const char *name = ir_name(m, variable->id);
    VEC_PUSH(a, &parts, (part){.type = ir_pointee(m, variable->type), .name = name ? name : ""});
    VEC_EACH(i, &parts) {
        part whole = parts.items[i];
        if (ir_is_handle(m, ir_without_arrays(m, whole.type)))
            continue;
        uint32_t count = ir_member_count(m, whole.type);
        if (!holds_structs(m, whole.type) || !count || count > MAX_PARTS - parts.count)
            return (part_vec){0};
        parts.items[i].first_child = parts.count;
        for (uint32_t j = 0; j < count; j++)
            VEC_PUSH(a, &parts,
                     (part){.type = ir_member_type(m, whole.type, j),
                            .name = member_name(m, a, &whole, j),
                            .is_relaxed =
                                ir_find_member_decoration(m, whole.type, j, SpvDecorationRelaxedPrecision)});
    }
    return parts;
}

static uint32_t bindings_of(const ir_module *m, ir_id type)
{
    uint32_t count = 1;
    for (; ir_member_count(m, type); type = ir_member_type(m, type, 0))
        count *= ir_member_count(m, type);
    return count;
}

static void add_variables(ir_module *m, arena *a, const ir_inst *whole, part_vec *parts)
{
    uint32_t binding = ir_decoration_value(ir_find_decoration(m, whole->id, SpvDecorationBinding));
    u32_vec stack = {0};
    VEC_PUSH(a, &stack, 0);
    while (stack.count) {
        part *p = &parts->items[VEC_POP(&stack)];
        if (p->first_child) {
            for (uint32_t i = ir_member_count(m, p->type); i-- > 0;)
                VEC_PUSH(a, &stack, p->first_child + i);
            continue;
        }
        p->variable = ir_add_global(m, SpvStorageClassUniformConstant, p->type);
        ir_copy_decorations(m, whole->id, p->variable);
        resource_origin origin = origin_of_resource(m, p->variable);
        origin.element = binding - origin.binding;
        set_resource_origin(m, p->variable, origin);
        set_binding(m, p->variable, binding);
        binding += bindings_of(m, p->type);
        if (p->is_relaxed)
            ir_decorate(m, p->variable, SpvDecorationRelaxedPrecision, NULL, 0);
        if (ir_name(m, whole->id))
            ir_set_name(m, p->variable, p->name);
    }
}

static bool repoint_to_part(ir_module *m, arena *a, const part_vec *parts, const pointer_use *use)
{
    pointer_origin origin = origin_of(m, a, use->pointer);
    const part *p = parts->items;
    uint32_t depth = 0, index;
    for (; p->first_child; p = &parts->items[p->first_child + index], depth++)
        if (depth == origin.path.count || !ir_const_u32_value(m, origin.path.items[depth], &index) ||
            index >= ir_member_count(m, p->type) || use->user->op == SpvOpPhi) {
            ir_error(
                m, DIAG_ILLEGAL, use->user,
                "each resource in %s gets a binding of its own, so constant indices must say which is used",
                ir_id_text(m, origin.root->id));
            return diag_hint(m->diag, "declare a struct of arrays instead of an array of structs");
        }
    ir_builder b = ir_before(m, use->user);
    repoint(&b, use, p->variable, &origin, depth);
    return true;
}

static bool split(ir_module *m, arena *a, ir_inst *variable)
{
    part_vec parts = parts_of(m, a, variable);
    if (!parts.count)
        return true;
    add_variables(m, a, variable, &parts);
    pointer_uses derived = pointer_uses_of(m, a, variable, false);
    VEC_EACH(i, &derived.uses)
        if (ir_block_of(derived.uses.items[i].user) && !repoint_to_part(m, a, &parts, &derived.uses.items[i]))
            return false;
    for (uint32_t i = derived.pointers.count; i-- > 0;)
        ir_discard(m, derived.pointers.items[i]);
    VEC_EACH(i, &parts)
        if (ir_is_array(m, parts.items[i].type) && parts.items[i].variable &&
            ir_is_array(m, ir_member_type(m, parts.items[i].type, 0)))
            flatten(m, a, ir_def(m, parts.items[i].variable));
    m->rewrites++;
    return true;
}

static void repair_descriptors(pass_context *c)
{
    ir_module *m = c->m;
    arena *a = &c->arena;
    ir_inst_vec structs = {0}, nested = {0};
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        if (inst->op != SpvOpVariable || !ir_find_decoration(m, inst->id, SpvDecorationDescriptorSet) ||
            !ir_find_decoration(m, inst->id, SpvDecorationBinding))
            continue;
        ir_id type = ir_pointee(m, inst->type);
        if (ir_storage_class(inst) == SpvStorageClassUniformConstant && holds_structs(m, type))
            VEC_PUSH(a, &structs, inst);
        else if (ir_is_array(m, type) && ir_is_array(m, ir_member_type(m, type, 0)))
            VEC_PUSH(a, &nested, inst);
    }
    VEC_EACH(i, &nested)
        flatten(m, a, nested.items[i]);
    VEC_EACH(i, &structs)
        if (!split(m, a, structs.items[i]))
            return;
}

static bool applies(const pass_context *c)
{
    return has_logical_addressing(c) && !c->settings->opengl;
}

const pass pass_descriptor_shapes = {
    {"descriptor-shapes", NULL, "flattens arrays of arrays of resources, and splits structs of them"},
    .applies = applies,
    .run = repair_descriptors,
};

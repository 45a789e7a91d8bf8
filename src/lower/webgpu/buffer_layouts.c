/* Turns into an array of words each variable whose type WGSL cannot state (see raw_memory.h):
 *
 *   - a buffer whose offsets or strides are not WGSL's own, or that has a row-major matrix;
 *   - several buffer variables at one binding;
 *   - memory with atomics, where the translators could not tell which members are atomic.
 *
 * Guarantees: layout decorations stand only on the types of buffers. The bytes that the host writes stay
 * where they are. */
#include "analysis/entry_points.h"
#include "analysis/origin.h"
#include "analysis/resources.h"
#include "analysis/roots.h"
#include "analysis/type_facts.h"
#include "analysis/wgsl_layout.h"
#include "lower/webgpu/raw_memory.h"
#include "lower/webgpu/webgpu.h"
#include "transform/atomic_extremes.h"
#include "transform/dead_code.h"
#include "transform/retype.h"

typedef struct {
    uint64_t member; /* The last struct on the way, and its member; 0 if there is none. */
    SpvOp parent;    /* The kind of type that the last index went into. */
} access_end;

static access_end end_of(pass_context *c, ir_id pointer)
{
    ir_module *m = c->m;
    pointer_origin origin = origin_of(m, &c->scratch, pointer);
    access_end end = {0};
    ir_id type = ir_pointee(m, origin.root->type);
    VEC_EACH(i, &origin.path) {
        uint32_t index = 0;
        end.parent = ir_op_of(m, type);
        if (end.parent == SpvOpTypeStruct && ir_const_u32_value(m, origin.path.items[i], &index))
            end.member = map_pair(type, index);
        type = ir_indexed_type(m, type, origin.path.items[i]);
    }
    return end;
}

static bool is_plain_atomic(const ir_module *m, const ir_inst *atomic, access_end end)
{
    return ir_op_of(m, ir_pointee_of(m, ir_pointer(atomic))) == SpvOpTypeInt &&
           end.parent != SpvOpTypeVector && !is_extreme_of_other_sign(m, atomic);
}

static bool copies_shared_memory(const ir_module *m, const ir_inst *access)
{
    if (access->op != SpvOpStore)
        return access->op == SpvOpCopyMemory;
    const ir_inst *value = ir_def(m, ir_stored_value(access));
    SpvStorageClass from = value->op == SpvOpLoad ? ir_storage_at(m, ir_pointer(value)) : SpvStorageClassMax;
    return from == SpvStorageClassStorageBuffer || from == SpvStorageClassWorkgroup;
}

/* A translator makes a member atomic if some atomic touches it. That fails for a vector's component, and for
 * a load or store of an aggregate. Tint also takes every indexed integer of such a variable for an atomic,
 * and forgets to convert a load that is stored straight into one. */
static bool has_awkward_atomics(pass_context *c, ir_inst *variable)
{
    ir_module *m = c->m;
    pointer_uses derived = pointer_uses_of(m, &c->scratch, variable, false);
    map atomic_members = {0};
    VEC_EACH(i, &derived.uses) {
        const pointer_use *use = &derived.uses.items[i];
        if (ir_class(use->user) != GRAMMAR_CLASS_ATOMIC)
            continue;
        access_end end = end_of(c, use->pointer);
        if (!is_plain_atomic(m, use->user, end))
            return true;
        map_put(&c->scratch, &atomic_members, end.member + 1, 1);
    }
    for (uint32_t i = 0; atomic_members.count && i < derived.uses.count; i++) {
        const pointer_use *use = &derived.uses.items[i];
        if (!is_load_or_store(use) && !ir_is_indirect_access(m, use->user))
            continue;
        ir_id type = ir_pointee_of(m, use->pointer);
        access_end end = end_of(c, use->pointer);
        bool is_indexed_integer = ir_op_of(m, type) == SpvOpTypeInt && end.parent != SpvOpTypeStruct;
        bool is_atomic = map_get(&atomic_members, end.member + 1);
        if (is_aggregate(m, type) || (is_atomic ? copies_shared_memory(m, use->user) : is_indexed_integer))
            return true;
    }
    return false;
}

static bool is_buffer(const ir_module *m, const resource *r)
{
    SpvStorageClass storage = ir_storage_class(r->variable);
    return (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer) &&
           r->element == ir_pointee(m, r->variable->type);
}

/* The variables that are one buffer with the `first`, which are taken out of the list. */
static ir_inst_vec take_aliases(pass_context *c, resource_vec *resources, uint32_t first,
                                const uint32_t *next)
{
    ir_inst_vec aliases = {0};
    VEC_PUSH(&c->arena, &aliases, resources->items[first].variable);
    VEC_EACH(k, &aliases)
        for (uint32_t i = next[first]; i; i = next[i]) {
            ir_inst *other = resources->items[i].variable;
            if (other && ir_storage_class(other) == ir_storage_class(aliases.items[0]) &&
                share_an_entry_point(c->m, &c->scratch, aliases.items[k]->id, other->id)) {
                VEC_PUSH(&c->arena, &aliases, other);
                resources->items[i].variable = NULL;
            }
        }
    return aliases;
}

static void rewrite_buffers(pass_context *c)
{
    ir_module *m = c->m;
    resource_vec resources = resources_of(m, &c->arena);
    uint32_t *next = ARENA_ARRAY(&c->arena, uint32_t, resources.count); /* At the same binding, or 0. */
    map following = {0};
    for (uint32_t i = resources.count; i--;) {
        resource *r = &resources.items[i];
        if (!is_buffer(m, r)) {
            r->variable = NULL;
            continue;
        }
        next[i] = map_get(&following, map_pair(r->set, r->binding));
        map_put(&c->arena, &following, map_pair(r->set, r->binding), i);
    }
    wgsl_layouts layouts = {.m = m, .arena = &c->arena};
    VEC_EACH(i, &resources) {
        ir_inst *variable = resources.items[i].variable;
        if (!variable || ir_failed(m))
            continue;
        ir_inst_vec aliases = take_aliases(c, &resources, i, next);
        wgsl_layout layout = wgsl_layout_of(&layouts, resources.items[i].element);
        bool suits = ir_storage_class(variable) == SpvStorageClassUniform
                         ? layout.suits_uniform
                         : layout.suits_storage && !has_awkward_atomics(c, variable);
        if (aliases.count > 1 || !suits)
            make_raw(c, aliases);
    }
}

/* `marks` gets the types that keep their layout. Backward, a type is met before its members. */
static void strip_other_layouts(pass_context *c)
{
    ir_module *m = c->m;
    sweep_dead_code(m);
    ir_sort_globals(m);
    pass_clear_scratch(c);
    for (const ir_inst *inst = m->sections[IR_GLOBALS].last; inst; inst = inst->prev) {
        SpvStorageClass storage = ir_storage_of(m, inst->type);
        bool is_shared = storage != SpvStorageClassPrivate && storage != SpvStorageClassMax &&
                         (storage != SpvStorageClassWorkgroup || workgroup_variables_alias(m));
        if (ir_is_variable(inst) && is_shared)
            pass_set_mark(c, ir_pointee(m, inst->type), 1);
        if (ir_storage_of(m, inst->id) == SpvStorageClassPhysicalStorageBuffer)
            return; /* Those may refer forward. */
        if (ir_is_type(inst) && pass_mark(c, inst->id))
            IR_EACH_ID_OPERAND(i, inst)
                pass_set_mark(c, inst->ops[i], 1);
    }
    IR_EACH_SAFE(annotation, &m->sections[IR_DECORATIONS])
        if (is_layout_decoration(annotation) && is_aggregate(m, ir_annotated(annotation)) &&
            !pass_mark(c, ir_annotated(annotation)))
            ir_remove(m, annotation);
}

static void lay_out_buffers(pass_context *c)
{
    ir_module *m = c->m;
    if (!name_variables(c))
        return;
    replace_buffer_blocks(c);
    rewrite_buffers(c);
    ir_inst_vec shared = {0};
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (global->op == SpvOpVariable && ir_storage_class(global) == SpvStorageClassWorkgroup &&
            !workgroup_variables_alias(m) && has_awkward_atomics(c, global))
            VEC_PUSH(&c->arena, &shared, global);
    VEC_EACH(i, &shared)
        make_raw(c, (ir_inst_vec){&shared.items[i], 1, 1});
    if (!ir_failed(m))
        strip_other_layouts(c);
}

const pass pass_buffer_layouts = {
    {"buffer-layouts", NULL, "reads and writes as words the buffers whose layout WGSL cannot state"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = lay_out_buffers,
};

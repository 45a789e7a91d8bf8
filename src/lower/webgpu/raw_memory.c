#include "lower/webgpu/raw_memory.h"

#include "analysis/host_changes.h"
#include "analysis/origin.h"
#include "analysis/roots.h"
#include "analysis/type_facts.h"
#include "lower/webgpu/raw_access.h"
#include "lower/webgpu/webgpu.h"
#include "transform/dead_code.h"
#include "transform/descriptors.h"

static raw_memory memory_like(ir_module *m, const ir_inst *variable)
{
    SpvStorageClass storage = ir_storage_class(variable);
    bool is_storage = storage == SpvStorageClassStorageBuffer || storage == SpvStorageClassWorkgroup;
    bool is_buffer = storage != SpvStorageClassWorkgroup;
    return (raw_memory){.m = m,
                        .is_block = is_buffer,
                        .has_layout = is_buffer || is_workgroup_block(m, variable->type),
                        .cell = is_storage ? 4 : 16};
}

/* ---- The new variable */

/* `known` has each struct's own extent. */
static uint64_t extent_at(pass_context *c, const raw_memory *r, raw_place place, map *known)
{
    ir_module *m = r->m;
    SpvOp kind = ir_op_of(m, place.type);
    uint32_t count = ir_member_count(m, place.type);
    if (kind == SpvOpTypeRuntimeArray)
        return place.offset;
    if (kind != SpvOpTypeStruct && count)
        return place.offset + (uint64_t)(count - 1) * raw_stride(r, place) +
               (extent_at(c, r, raw_member(r, place, 0), known) - place.offset);
    if (kind != SpvOpTypeStruct)
        return (uint64_t)place.offset + ir_width(m, place.type) / 8;
    uint64_t extent = map_get(known, place.type);
    for (uint32_t i = extent ? count : 0; i < count; i++) {
        uint64_t end = extent_at(c, r, raw_member(r, (raw_place){.type = place.type}, i), known);
        extent = end > extent ? end : extent;
    }
    map_put(&c->scratch, known, place.type, extent < UINT32_MAX ? (uint32_t)extent : UINT32_MAX);
    return place.offset + extent;
}

uint64_t extent_of(pass_context *c, const ir_inst *variable)
{
    raw_memory r = memory_like(c->m, variable);
    raw_place whole = {.type = ir_pointee(c->m, variable->type)};
    map known = {0};
    return r.has_layout ? extent_at(c, &r, whole, &known) : (uint64_t)count_scalars(c->m, whole.type) * 4;
}

static bool ends_in_runtime_array(const ir_module *m, const ir_inst *variable)
{
    const ir_inst *block = ir_def(m, ir_pointee(m, variable->type));
    return block->op == SpvOpTypeStruct && block->count &&
           ir_op_of(m, block->ops[block->count - 1]) == SpvOpTypeRuntimeArray;
}

static ir_id array_type(pass_context *c, const raw_memory *r, ir_inst_vec variables)
{
    ir_module *m = c->m;
    uint64_t extent = 1;
    bool is_open = false;
    VEC_EACH(i, &variables) {
        uint64_t own = extent_of(c, variables.items[i]);
        extent = own > extent ? own : extent;
        is_open |= ends_in_runtime_array(m, variables.items[i]);
    }
    if (extent >= UINT32_MAX)
        no_form(m, variables.items[0], "variables of 4 GiB", "declare the last array without a length");
    ir_id ops[2] = {ir_type_vector(m, r->word, r->cell / 4)};
    ops[1] = is_open ? 0 : ir_const_u32(m, (uint32_t)((extent + r->cell - 1) / r->cell));
    const ir_decoration stride = {IR_NO_MEMBER, SpvDecorationArrayStride, true, r->cell};
    return ir_intern_decorated(m, is_open ? SpvOpTypeRuntimeArray : SpvOpTypeArray, ops, is_open ? 1 : 2,
                               &stride, r->is_block);
}

static ir_id add_variable(pass_context *c, const raw_memory *r, ir_inst_vec variables)
{
    ir_module *m = c->m;
    const ir_inst *first = variables.items[0];
    ir_id type = array_type(c, r, variables);
    if (r->is_block) {
        type = ir_insert(m, &m->sections[IR_GLOBALS], NULL, SpvOpTypeStruct, 0, ir_new_id(m), &type, 1)->id;
        ir_decorate(m, type, SpvDecorationBlock, NULL, 0);
        ir_decorate_member(m, type, 0, SpvDecorationOffset, WORDS(0));
        if (ir_name(m, ir_pointee(m, first->type)))
            ir_set_name(m, type, ir_name(m, ir_pointee(m, first->type)));
    }
    ir_id variable = add_descriptor_like(m, first, type, "");
    resource_origin origin = origin_of_resource(m, variable);
    ir_undecorate(m, variable, SpvDecorationAliased);
    VEC_EACH(i, &variables) {
        const ir_inst *old = variables.items[i];
        if (ir_initializer(old) && !ir_initializer(ir_def(m, variable))) /* It can only be zero. */
            ir_append_operands(m, ir_def(m, variable), WORDS(ir_const_null(m, type)));
        origin.has_push_constants |= origin_of_resource(m, old->id).has_push_constants;
        if (type_has(m, ir_pointee(m, old->type), TYPE_IS_COHERENT) &&
            ir_memory_model(m) != SpvMemoryModelVulkan)
            ir_decorate(m, variable, SpvDecorationCoherent, NULL, 0);
        ir_copy_decoration(m, old->id, variable, SpvDecorationCoherent);
        if (!ir_find_decoration(m, old->id, SpvDecorationNonWritable))
            ir_undecorate(m, variable, SpvDecorationNonWritable);
        if (!ir_find_decoration(m, old->id, SpvDecorationNonReadable) || r->is_atomic)
            ir_undecorate(m, variable, SpvDecorationNonReadable);
    }
    set_resource_origin(m, variable, origin);
    return variable;
}

/* ---- The accesses */

static bool holds_halves(pass_context *c, ir_id type, map *seen)
{
    const ir_inst *def = ir_def(c->m, ir_without_arrays(c->m, type));
    if (def->op != SpvOpTypeStruct)
        return ir_width(c->m, def->op == SpvOpTypeMatrix ? ir_element_type(def) : def->id) == 16;
    bool is_new = !map_get(seen, def->id);
    map_put(&c->scratch, seen, def->id, 1);
    for (uint32_t i = 0; is_new && i < def->count; i++)
        if (holds_halves(c, def->ops[i], seen))
            return true;
    return false;
}

/* WGSL's minimum and maximum follow the signedness of the atomic's type. */
static void choose_word(pass_context *c, raw_memory *r, const pointer_uses *derived, const ir_inst **compares)
{
    map seen = {0};
    VEC_EACH(i, &derived->uses) {
        const ir_inst *user = derived->uses.items[i].user;
        r->is_atomic =
            r->is_atomic || ir_class(user) == GRAMMAR_CLASS_ATOMIC ||
            (user->op == SpvOpStore && holds_halves(c, ir_pointee_of(c->m, ir_pointer(user)), &seen));
        if (!ir_is_signed_extreme(user) && !ir_is_unsigned_extreme(user))
            continue;
        if (*compares && ir_is_signed_extreme(*compares) != ir_is_signed_extreme(user))
            no_form(c->m, user, "signed and unsigned atomic minima or maxima in one variable",
                    "give each kind a variable of its own");
        *compares = user;
    }
    r->word = ir_type_int(c->m, 32, *compares && ir_is_signed_extreme(*compares));
}

static void rewrite_atomic(raw_memory *r, ir_inst *inst, raw_place place)
{
    ir_module *m = r->m;
    bool moves_bits =
        inst->op == SpvOpAtomicLoad || inst->op == SpvOpAtomicStore || inst->op == SpvOpAtomicExchange;
    if (ir_width(m, place.type) != 32 || (ir_op_of(m, place.type) != SpvOpTypeInt && !moves_bits)) {
        no_form(m, inst, "atomics of this type", "it has atomics of 32-bit integers");
        return;
    }
    uint32_t *ops = arena_copy(&m->arena, inst->ops, inst->count, sizeof *ops);
    ops[IR_POINTER] = raw_word_pointer(r, place);
    for (uint32_t i = inst->op == SpvOpAtomicCompareExchange ? IR_EXCHANGED_VALUE : IR_ATOMIC_VALUE;
         i < inst->count; i++)
        ops[i] = as_type(&r->b, ops[i], r->word);
    ir_id old = ir_emit(&r->b, (SpvOp)inst->op, inst->type ? r->word : 0, ops, inst->count);
    if (inst->id && ir_is_needed(m, inst->id))
        ir_replace(m, inst, as_type(&r->b, old, inst->type));
    else
        ir_discard(m, inst);
}

static ir_id array_length(raw_memory *r, const ir_inst *inst, raw_place block)
{
    raw_place array = raw_member(r, block, ir_array_member(inst));
    uint32_t stride = raw_stride(r, array), unit = (stride | array.offset) % 4 ? 1 : 4;
    ir_id size = IR_EMIT(&r->b, SpvOpArrayLength, ir_type_u32(r->m), r->variable, 0);
    size = with_constant(&r->b, SpvOpIMul, size, 4 / unit);
    size = with_constant(&r->b, SpvOpISub, size, array.offset / unit);
    return with_constant(&r->b, SpvOpUDiv, size, stride / unit);
}

static void rewrite_access(pass_context *c, raw_memory *r, const pointer_use *use)
{
    ir_module *m = c->m;
    ir_inst *inst = use->user;
    r->b = ir_before(m, inst);
    r->inst = inst;
    r->last_cell.value = 0;
    r->access = is_load_or_store(use) ? ir_access_of(inst) : (ir_access){0};
    r->access.mask &= ~(uint32_t)SpvMemoryAccessAlignedMask;
    pointer_origin origin = origin_of(m, &c->scratch, use->pointer);
    raw_place place = {.type = ir_pointee(m, origin.root->type)};
    VEC_EACH(i, &origin.path)
        place = raw_step(r, place, origin.path.items[i]);

    if (inst->op == SpvOpLoad) {
        ir_replace(m, inst, raw_load(r, place));
    } else if (ir_storage_at(m, r->variable) == SpvStorageClassUniform && inst->op != SpvOpArrayLength) {
        no_form(m, inst, "writes to a uniform buffer", "nor has Vulkan: use a storage buffer");
    } else if (is_load_or_store(use)) {
        raw_store(r, place, ir_stored_value(inst));
        ir_remove(m, inst);
    } else if (inst->op == SpvOpArrayLength) {
        ir_replace(m, inst, array_length(r, inst, place));
    } else if (ir_class(inst) == GRAMMAR_CLASS_ATOMIC) {
        rewrite_atomic(r, inst, place);
    } else {
        no_form(m, inst, arena_printf(&m->arena, "form of %s", grammar_op_name(inst->op)),
                "use plain loads and stores");
    }
}

void make_raw(pass_context *c, ir_inst_vec variables)
{
    ir_module *m = c->m;
    raw_memory r = memory_like(m, variables.items[0]);
    const ir_inst *compares = NULL;
    VEC_EACH(i, &variables) {
        pointer_uses derived = accesses_of(c, variables.items[i]);
        choose_word(c, &r, &derived, &compares);
    }
    r.variable = add_variable(c, &r, variables);
    VEC_EACH(i, &variables) {
        pointer_uses derived = accesses_of(c, variables.items[i]);
        VEC_EACH(k, &derived.uses) {
            ir_inst *user = derived.uses.items[k].user;
            if (ir_op_has(user->op, IR_OP_ANNOTATION))
                ir_remove(m, user); /* A CounterBuffer. */
            else if (ir_block_of(user) && !ir_failed(m))
                rewrite_access(c, &r, &derived.uses.items[k]);
        }
        if (ir_failed(m))
            return;
        remove_unused_pointers(m, &derived);
        ir_discard(m, variables.items[i]);
        m->rewrites++;
    }
}

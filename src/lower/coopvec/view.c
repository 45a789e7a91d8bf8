/* Finds what a pointer operand points into. */
#include "lower/coopvec/view.h"

#include "analysis/origin.h"
#include "analysis/roots.h"

bool view_is_declared(const ir_module *m, ir_id pointer)
{
    ir_id root_type = origin_root(m, pointer)->type;
    return ir_storage_of(m, root_type) == SpvStorageClassWorkgroup && !is_workgroup_block(m, root_type);
}

uint32_t view_count_units(const ir_module *m, ir_id type)
{
    uint64_t count = 1;
    for (; count <= WIDEST_ACCESS && ir_member_type(m, type, 0); type = ir_member_type(m, type, 0))
        count *= ir_op_of(m, type) == SpvOpTypeStruct ? 0 : ir_member_count(m, type);
    return count <= WIDEST_ACCESS ? (uint32_t)count : 0;
}

ir_id view_unit_of(const ir_module *m, ir_id array_type)
{
    ir_id type = ir_is_array(m, array_type) ? ir_member_type(m, array_type, 0) : 0;
    if (!view_count_units(m, type))
        return 0;
    while (ir_member_type(m, type, 0))
        type = ir_member_type(m, type, 0);
    return lv_has_usual_width(m, type) ? type : 0;
}

/* The bytes that one step of an access chain adds: a member's offset, or an array's stride. */
static bool step_bytes(lowering *c, ir_id type, ir_id index, uint32_t *bytes)
{
    uint32_t member;
    const ir_inst *annotation = NULL;
    if (ir_is_array(c->m, type))
        annotation = ir_find_decoration(c->m, type, SpvDecorationArrayStride);
    else if (ir_const_u32_value(c->m, index, &member))
        annotation = ir_find_member_decoration(c->m, type, member, SpvDecorationOffset);
    if (!annotation)
        return LV_REFUSE(c, "%s has no Offset or ArrayStride, so the array's place is unknown",
                         ir_id_text(c->m, type));
    *bytes = annotation->ops[annotation->count - 1];
    return true;
}

static uint32_t member_qualifiers(const ir_module *m, ir_id type, ir_id index)
{
    uint32_t member;
    uint32_t found = 0;
    for (uint32_t i = 0; i < COUNT_OF(view_qualifiers) && ir_const_u32_value(m, index, &member); i++)
        if (ir_find_member_decoration(m, type, member, view_qualifiers[i]))
            found |= 1U << i;
    return found;
}

ir_id cv_address_halves(lowering *c, ir_id address)
{
    if (c->m->version < SPIRV_VERSION(1, 5) && ir_is_pointer(c->m, ir_type_of(c->m, address)))
        ir_add_extension(c->m, "SPV_KHR_physical_storage_buffer");
    return lv_bitcast(c, ir_type_vector(c->m, c->u32, 2), address);
}

static bool enable_cast(lowering *c, ir_id pointer)
{
    ir_module *m = c->m;
    ir_id unit = view_unit_of(m, ir_pointee_of(m, pointer));
    if (!unit || ir_width(m, unit) >= 32)
        return true;
    SpvCapability capability =
        view_cast_capability(ir_width(m, unit) / 8, ir_op_of(m, unit) == SpvOpTypeFloat);
    const char *name = grammar_value_name("Capability", capability);
    if (!target_may_use(m, c->settings, capability)) {
        LV_REFUSE(c, "the physical pointer %s must be cast, which takes %s", ir_id_text(m, pointer), name);
        return diag_hint(m->diag, "pass --allow=%s, or declare an array of 32-bit numbers", name);
    }
    ir_add_capability(m, capability);
    return true;
}

static bool open_physical(lowering *c, const pointer_origin *origin, view *v)
{
    uint32_t bits = cv_trusted_alignment(c);
    ir_id type = ir_pointee(c->m, origin->root->type);
    VEC_EACH(i, &origin->path) {
        uint32_t bytes = 0;
        if (!step_bytes(c, type, origin->path.items[i], &bytes))
            return false;
        bits |= bytes;
        v->qualifiers |= member_qualifiers(c->m, type, origin->path.items[i]);
        type = ir_indexed_type(c->m, type, origin->path.items[i]);
    }
    v->kind = VIEW_PHYSICAL;
    v->alignment = quantity_alignment(quantity_fixed(bits));
    if (v->alignment >= 4)
        return true;

    /* Round the address down to a word, and count the difference as part of the offset. */
    ir_id address = cv_address_halves(c, v->base);
    ir_id low = lv_extract(c, address, 0);
    quantity within = quantity_remainder(c, (quantity){low, 1, 0}, 4);
    within = quantity_times(quantity_divide(c, within, v->alignment), v->alignment);
    v->start = quantity_add(c, v->start, within);
    address = IR_EMIT(&c->b, SpvOpCompositeInsert, ir_type_of(c->m, address),
                      lv_with(c, SpvOpBitwiseAnd, low, ~3U), address, 0);
    v->base = lv_bitcast(c, ir_type_of(c->m, v->base), address);
    v->alignment = 4;
    return true;
}

/* A Workgroup block has a size: it ends no earlier than the outermost array on the way. */
static bool measure_workgroup(lowering *c, const pointer_origin *origin, view *v)
{
    uint32_t offset = 0;
    uint32_t bytes = 0;
    ir_id type = ir_pointee(c->m, origin->root->type);
    for (uint32_t i = 0; i < origin->path.count && !ir_is_array(c->m, type); i++) {
        if (!step_bytes(c, type, origin->path.items[i], &bytes))
            return false;
        offset += bytes;
        type = ir_indexed_type(c->m, type, origin->path.items[i]);
    }
    if (!step_bytes(c, type, 0, &bytes))
        return false;
    v->size = quantity_plus(quantity_times(quantity_length(c->m, type), bytes), offset);
    v->alignment = 4; /* An array of vectors would round the size up further. */
    return true;
}

static bool open_variable(lowering *c, const pointer_origin *origin, view *v)
{
    ir_module *m = c->m;
    v->base = origin->root->id;
    v->non_uniform = origin->non_uniform;
    for (uint32_t i = 0; i < COUNT_OF(view_qualifiers); i++)
        if (ir_find_decoration(m, v->base, view_qualifiers[i]))
            v->qualifiers |= 1U << i;

    ir_id type = ir_pointee(m, origin->root->type);
    uint32_t step = 0;
    for (; step < origin->path.count && ir_is_array(m, type); step++)
        type = ir_member_type(m, type, 0);
    v->descriptor = (word_span){origin->path.items, step};
    if (ir_op_of(m, type) != SpvOpTypeStruct)
        return LV_REFUSE(c, "the array must be a member of a block");
    if (v->storage == SpvStorageClassUniform && !ir_find_decoration(m, type, SpvDecorationBufferBlock))
        return LV_REFUSE(c, "the array is in a uniform buffer, but must be in a storage buffer");

    for (; step < origin->path.count; step++) {
        ir_id index = origin->path.items[step];
        uint32_t bytes = 0;
        if (!step_bytes(c, type, index, &bytes))
            return false;
        quantity count = ir_is_array(m, type) ? quantity_of(m, index) : quantity_fixed(1);
        if (count.id)
            count.id = lv_to_u32(c, index, true);
        v->start = quantity_add(c, v->start, quantity_times(count, bytes));
        v->qualifiers |= member_qualifiers(m, type, index);
        type = ir_indexed_type(m, type, index);
    }
    return v->storage != SpvStorageClassWorkgroup || measure_workgroup(c, origin, v);
}

static bool read_offset(lowering *c, ir_id offset, view *v)
{
    ir_id type = ir_type_of(c->m, offset);
    if (ir_op_of(c->m, type) != SpvOpTypeInt)
        return LV_REFUSE(c, "the offset %s must be an integer", ir_id_text(c->m, offset));
    v->start = quantity_of_operand(c, offset);
    if (v->start.id && ir_width(c->m, type) == 64 && v->storage != SpvStorageClassWorkgroup) {
        /* The near part leaves room in 32 bits for what is added to it. */
        const uint32_t near = 1U << 30;
        v->start = quantity_remainder(c, v->start, near);
        v->far = lv_binary(c, SpvOpBitwiseAnd, type, offset, ir_const_bits(c->m, type, -(uint64_t)near));
    }
    return true;
}

bool view_open(lowering *c, uint32_t first, view *v)
{
    ir_module *m = c->m;
    ir_id pointer = c->inst->ops[first];
    ir_id array = ir_pointee_of(m, pointer);
    if (!ir_is_array(m, array))
        return LV_REFUSE(c, "%s must point to an array", ir_id_text(m, pointer));
    pointer_origin origin = origin_of(m, &c->scratch, pointer);
    *v = (view){.storage = ir_storage_of(m, origin.root->type), .base = pointer, .alignment = WIDEST_ACCESS};
    if (!read_offset(c, c->inst->ops[first + 1], v))
        return false;

    if (v->storage == SpvStorageClassPhysicalStorageBuffer)
        return enable_cast(c, pointer) && open_physical(c, &origin, v);
    if (v->storage != SpvStorageClassStorageBuffer && v->storage != SpvStorageClassUniform &&
        v->storage != SpvStorageClassWorkgroup)
        return LV_REFUSE(c,
                         "%s points into %s memory, but must point into a storage buffer or Workgroup memory",
                         ir_id_text(m, pointer), grammar_value_name("StorageClass", v->storage));
    if (view_is_declared(m, pointer)) {
        v->kind = VIEW_DECLARED;
        v->unit = view_unit_of(m, array);
        return v->unit ||
               LV_REFUSE(c, "%s must point to an array of numbers or of vectors", ir_id_text(m, pointer));
    }
    if (origin.root->op != SpvOpVariable) {
        LV_REFUSE(c, "the buffer that %s points into is not known", ir_id_text(m, pointer));
        return diag_hint(m->diag, "link the module first, or pass a physical pointer");
    }
    return open_variable(c, &origin, v);
}

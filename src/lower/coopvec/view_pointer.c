/* Makes pointers of other types to the bytes of a view. */
#include "lower/coopvec/view.h"

#include "analysis/resources.h"

static uint32_t size_of(const ir_module *m, ir_id type)
{
    return ir_width(m, type) / 8 * ir_component_count(m, type);
}

/* Elements of `unit` bytes that cover a Workgroup block. */
static ir_id workgroup_length(lowering *c, quantity size, uint32_t unit)
{
    size = quantity_plus(size, unit - 1);
    if (!size.id)
        return ir_const_u32(c->m, size.constant / unit);
    const uint32_t steps[][2] = {{SpvOpIMul, size.scale}, {SpvOpIAdd, size.constant}, {SpvOpUDiv, unit}};
    ir_id length = size.id;
    for (uint32_t i = 0; i < COUNT_OF(steps); i++)
        length = ir_intern(c->m, SpvOpSpecConstantOp, c->u32,
                           WORDS(steps[i][0], length, ir_const_u32(c->m, steps[i][1])));
    return length;
}

/* struct { element data[]; }. A physical pointer has no variable, so the member takes its qualifiers. */
static ir_id block_of(lowering *c, const view *v, ir_id element)
{
    uint32_t size = size_of(c->m, element);
    bool is_sized = v->storage == SpvStorageClassWorkgroup;
    uint32_t ops[] = {element, is_sized ? workgroup_length(c, v->size, size) : 0};
    ir_decoration stride = {IR_NO_MEMBER, SpvDecorationArrayStride, true, size};
    ir_id array = ir_intern_decorated(c->m, is_sized ? SpvOpTypeArray : SpvOpTypeRuntimeArray, ops,
                                      1 + is_sized, &stride, 1);
    bool is_old_style = v->storage == SpvStorageClassUniform;
    ir_decoration decorations[2 + VIEW_ACCESS_QUALIFIERS] = {
        {IR_NO_MEMBER, is_old_style ? SpvDecorationBufferBlock : SpvDecorationBlock, false, 0},
        {0, SpvDecorationOffset, true, 0},
    };
    uint32_t count = 2;
    for (uint32_t i = 0; v->kind == VIEW_PHYSICAL && i < VIEW_ACCESS_QUALIFIERS; i++)
        if (v->qualifiers >> i & 1)
            decorations[count++] = (ir_decoration){0, view_qualifiers[i], false, 0};
    return ir_intern_decorated(c->m, SpvOpTypeStruct, &array, 1, decorations, count);
}

/* The same arrays of descriptors as in `original`, around `block`. */
static ir_id with_descriptor_arrays(ir_module *m, ir_id original, ir_id block)
{
    if (!ir_is_array(m, original))
        return block;
    const ir_inst *array = ir_def(m, original);
    uint32_t ops[] = {with_descriptor_arrays(m, ir_element_type(array), block), ir_word(array, IR_LENGTH_ID)};
    return ir_intern(m, (SpvOp)array->op, 0, ops, array->count);
}

static ir_id block_type_of(const ir_module *m, ir_id variable)
{
    return ir_without_arrays(m, ir_pointee_of(m, variable));
}

static void mark_aliased(ir_module *m, ir_id variable)
{
    ir_undecorate(m, variable, SpvDecorationRestrict);
    ir_undecorate(m, block_type_of(m, variable), SpvDecorationRestrict);
    ir_decorate(m, variable, SpvDecorationAliased, NULL, 0);
}

static ir_id add_variable(lowering *c, const view *v, ir_id block)
{
    ir_module *m = c->m;
    ir_id type = with_descriptor_arrays(m, ir_pointee_of(m, v->base), block);
    ir_id variable = ir_add_global(m, v->storage, type);
    if (ir_name(m, v->base) && *ir_name(m, v->base))
        ir_set_name(m, variable, arena_printf(&c->scratch, "%s_view", ir_name(m, v->base)));
    ir_copy_decoration(m, v->base, variable, SpvDecorationDescriptorSet);
    ir_copy_decoration(m, v->base, variable, SpvDecorationBinding);
    for (uint32_t i = 0; i < COUNT_OF(view_qualifiers); i++)
        if (v->qualifiers >> i & 1)
            ir_decorate(m, variable, view_qualifiers[i], NULL, 0);
    if (!is_read_only_buffer(m, ir_def(m, v->base))) {
        mark_aliased(m, v->base);
        mark_aliased(m, variable);
    }
    return variable;
}

static ir_id variable_for(lowering *c, const view *v, ir_id element)
{
    ir_id block = block_of(c, v, element);
    /* Without Aliased and Restrict, which the first view of a variable may change. */
    uint32_t qualifiers = v->qualifiers & ((1U << VIEW_ACCESS_QUALIFIERS) - 1);
    uint32_t number = interner_add(&c->arena, &c->coopvec->view_keys, WORDS(v->base, block, qualifiers));
    if (number > c->coopvec->view_variables.count) {
        ir_id variable = add_variable(c, v, block);
        VEC_PUSH(&c->arena, &c->coopvec->view_variables, variable);
    }
    return c->coopvec->view_variables.items[number - 1];
}

static ir_id declared_pointer(lowering *c, const view *v, quantity index)
{
    u32_vec path = {0};
    ir_id array = ir_pointee_of(c->m, v->base);
    for (ir_id type = ir_member_type(c->m, array, 0); type; type = ir_member_type(c->m, type, 0)) {
        uint32_t units = view_count_units(c->m, type);
        ir_id step = quantity_emit(c, quantity_divide(c, index, units));
        VEC_PUSH(&c->scratch, &path, step);
        index = quantity_remainder(c, index, units);
    }
    return ir_access_chain(&c->b, v->base, path.items, path.count);
}

static ir_id with_far_part(lowering *c, const view *v, ir_id index, uint32_t size)
{
    if (!v->far)
        return index;
    ir_id wide = ir_type_int(c->m, 64, false);
    ir_id shift = ir_const_u32(c->m, lv_log2(size));
    ir_id far = lv_binary(c, SpvOpShiftRightLogical, wide, v->far, shift);
    return lv_binary(c, SpvOpIAdd, wide, far, lv_unary(c, SpvOpUConvert, wide, index));
}

static ir_id physical_element(lowering *c, const view *v, ir_id type, ir_id pointer, ir_id index)
{
    ir_id block = lv_bitcast(c, ir_type_pointer(c->m, v->storage, block_of(c, v, type)), pointer);
    return ir_access_chain(&c->b, block, WORDS(ir_const_u32(c->m, 0), index));
}

/* A driver cannot move a constant out of a 32-bit index into a 64-bit address, since the sum might wrap. So
 * the constant is a step of its own, and neighbouring accesses share the step before it. */
static ir_id physical_pointer(lowering *c, const view *v, ir_id type, quantity element)
{
    ir_id pointer = v->base;
    if (element.id || v->far) {
        ir_id index = quantity_emit(c, (quantity){element.id, element.scale, 0});
        pointer = physical_element(c, v, type, pointer, with_far_part(c, v, index, size_of(c->m, type)));
        if (!element.constant)
            return pointer;
    }
    return physical_element(c, v, type, pointer, ir_const_u32(c->m, element.constant));
}

ir_id view_pointer(lowering *c, const view *v, ir_id type, quantity at)
{
    uint32_t size = size_of(c->m, type);
    quantity element = quantity_divide(c, at, size);
    if (v->kind == VIEW_DECLARED)
        return declared_pointer(c, v, element);
    if (v->kind == VIEW_PHYSICAL)
        return physical_pointer(c, v, type, element);

    ir_id index = with_far_part(c, v, quantity_emit(c, element), size);
    u32_vec path = {0};
    u32_vec_append(&c->scratch, &path, v->descriptor.words, v->descriptor.count);
    u32_vec_append(&c->scratch, &path, WORDS(ir_const_u32(c->m, 0), index));
    ir_id pointer = ir_access_chain(&c->b, variable_for(c, v, type), path.items, path.count);
    if (v->non_uniform)
        ir_decorate(c->m, pointer, SpvDecorationNonUniform, NULL, 0);
    return pointer;
}

#include "transform/coerce_value.h"

static bool match_logically(const ir_module *m, ir_id from, ir_id to)
{
    const ir_inst *a = ir_def(m, from), *b = ir_def(m, to);
    if (from == to)
        return true;
    if (a->op != b->op || a->count != b->count)
        return false;
    if (a->op == SpvOpTypeArray)
        return ir_length_id(a) == ir_length_id(b) &&
               match_logically(m, ir_element_type(a), ir_element_type(b));
    for (uint32_t i = 0; a->op == SpvOpTypeStruct && i < a->count; i++)
        if (!match_logically(m, a->ops[i], b->ops[i]))
            return false;
    return a->op == SpvOpTypeStruct;
}

static ir_id convert_members(ir_builder *b, const ir_inst *user, ir_id value, ir_id type)
{
    uint32_t count = ir_member_count(b->m, type);
    if (count > UINT16_MAX)
        pool_unwind(b->m->pool, POOL_WORD_LIMIT);
    ir_id *members = ARENA_ARRAY(&b->m->arena, ir_id, count);
    for (uint32_t i = 0; i < count && !ir_failed(b->m); i++)
        members[i] = coerce_value(b, user, ir_extract(b, value, &i, 1), ir_member_type(b->m, type, i));
    return ir_failed(b->m) ? value : ir_emit(b, SpvOpCompositeConstruct, type, members, count);
}

static ir_id convert_in_loop(ir_builder *b, const ir_inst *user, ir_id value, ir_id type)
{
    ir_module *m = b->m;
    ir_id length = ir_length_id(ir_def(m, type)), index_type = ir_type_of(m, length);
    ir_id from = ir_add_local(m, b->block->function, ir_type_of(m, value));
    ir_id to = ir_add_local(m, b->block->function, type);
    ir_store(b, from, value);
    ir_loop loop;
    ir_begin_loop(b, &loop, SpvLoopControlMaskNone);
    ir_id i = ir_loop_phi(b, &loop, ir_const_bits(m, index_type, 0));
    ir_id element =
        coerce_value(b, user, ir_load(b, ir_access_chain(b, from, &i, 1)), ir_member_type(m, type, 0));
    ir_store(b, ir_access_chain(b, to, &i, 1), element);
    ir_id next = IR_EMIT(b, SpvOpIAdd, index_type, i, ir_const_bits(m, index_type, 1));
    ir_loop_next(b, i, next);
    ir_end_loop(b, &loop, IR_EMIT(b, SpvOpULessThan, ir_type_bool(m), next, length));
    return ir_load(b, to);
}

/* Buffers hold booleans as integers. Returns 0 for any other difference than that and signedness. */
static ir_id convert_number(ir_builder *b, ir_id value, ir_id type)
{
    ir_module *m = b->m;
    ir_id own = ir_type_of(m, value);
    SpvOp from = ir_op_of(m, ir_scalar_type(m, own)), to = ir_op_of(m, ir_scalar_type(m, type));
    if (ir_member_count(m, own) != ir_member_count(m, type) ||
        ir_op_of(m, type) == SpvOpTypeCooperativeVectorNV || ir_op_of(m, own) == SpvOpTypeCooperativeVectorNV)
        return 0;
    if (from == SpvOpTypeInt && to == SpvOpTypeBool)
        return IR_EMIT(b, SpvOpINotEqual, type, value, ir_const_bits(m, own, 0));
    if (from == SpvOpTypeBool && to == SpvOpTypeInt) {
        ir_id one = ir_const_bits(m, type, 1);
        return IR_EMIT(b, SpvOpSelect, type, value, one, ir_const_bits(m, type, 0));
    }
    bool are_addresses = ir_storage_of(m, own) == SpvStorageClassPhysicalStorageBuffer &&
                         ir_storage_of(m, type) == SpvStorageClassPhysicalStorageBuffer;
    if (are_addresses ||
        (from == SpvOpTypeInt && to == SpvOpTypeInt && ir_width(m, own) == ir_width(m, type)))
        return IR_EMIT(b, SpvOpBitcast, type, value);
    return 0;
}

static ir_id convert(ir_builder *b, const ir_inst *user, ir_id value, ir_id type)
{

    const ir_module *m = b->m;
    const ir_inst *from = ir_def(m, ir_type_of(m, value)), *to = ir_def(m, type);
    uint32_t count = ir_member_count(m, type);
    if (m->version >= SPIRV_VERSION(1, 4) && match_logically(m, from->id, type))
        return IR_EMIT(b, SpvOpCopyLogical, type, value);
    if (from->op != to->op || count != ir_member_count(m, from->id))
        return convert_number(b, value, type);
    if (to->op == SpvOpTypeStruct)
        return convert_members(b, user, value, type);
    if (to->op != SpvOpTypeArray)
        return convert_number(b, value, type);
    if (!count)
        return ir_length_id(from) == ir_length_id(to) ? convert_in_loop(b, user, value, type) : 0;
    /* The loop's variables have the types' layouts, which Vulkan forbids from 1.5. */
    return count > LONGEST_UNROLLED_COERCION && m->version < SPIRV_VERSION(1, 5)
               ? convert_in_loop(b, user, value, type)
               : convert_members(b, user, value, type);
}

ir_id coerce_value(ir_builder *b, const ir_inst *user, ir_id value, ir_id type)
{
    ir_module *m = b->m;
    ir_id own = ir_type_of(m, value);
    ir_id converted = own == type ? value : convert(b, user, value, type);
    if (converted)
        return converted;
    ir_error(m, DIAG_ILLEGAL, user, "this takes a %s for a %s, and they differ in more than their layout",
             ir_id_text(m, own), ir_id_text(m, type));
    diag_hint(m->diag, "convert the value, or give the pointer the type of what it points to");
    return value;
}

ir_id coerce_constant(ir_module *m, ir_id constant, ir_id type)
{
    const ir_inst *def = ir_def(m, constant);
    bool has_parts =
        def->op == SpvOpConstantComposite || def->op == SpvOpSpecConstantComposite || ir_is_replicate(def);
    if (def->type == type || (!has_parts && def->op != SpvOpConstantNull && def->op != SpvOpUndef))
        return constant;
    ir_id *parts = ARENA_ARRAY(&m->arena, ir_id, def->count);
    for (uint32_t i = 0; i < def->count; i++)
        parts[i] = coerce_constant(m, def->ops[i], ir_member_type(m, type, i));
    return ir_intern(m, (SpvOp)def->op, type, parts, def->count);
}

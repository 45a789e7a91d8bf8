#include "transform/casts.h"

/* Given an access chain, SPIRV-Cross writes a cast of the value there for Metal, and not of its address. A
 * runtime array is spared, as it decays to its address. */
static bool is_cast_as_value(const ir_module *m, ir_id value)
{
    const ir_inst *def = ir_def(m, value);
    return (ir_is_access_chain(def) || ir_is_ptr_access_chain(def)) &&
           ir_storage_at(m, value) == SpvStorageClassPhysicalStorageBuffer &&
           ir_op_of(m, ir_pointee_of(m, value)) != SpvOpTypeRuntimeArray;
}

/* GLSL packs a vector only into an integer of its components' signedness. 0 if the module may not declare
 * that type. */
static ir_id packed_integer(ir_module *m, ir_id vector)
{
    const ir_inst *part = ir_def(m, ir_scalar_type(m, vector));
    uint32_t width = ir_width(m, vector) * ir_component_count(m, vector);
    bool is_allowed = width == 32 || (width == 16 && ir_has_capability(m, SpvCapabilityInt16)) ||
                      (width == 64 && ir_has_capability(m, SpvCapabilityInt64));
    return is_allowed ? ir_type_int(m, width, part->op == SpvOpTypeInt && ir_signedness(part)) : 0;
}

static bool is_number(const ir_module *m, ir_id type)
{
    return ir_op_of(m, type) == SpvOpTypeInt || ir_op_of(m, type) == SpvOpTypeFloat;
}

/* The type that a cast between a number and a vector should go through. 0 for any other cast. */
static ir_id type_between(ir_module *m, ir_id from, ir_id to)
{
    if (is_number(m, from) && ir_op_of(m, to) == SpvOpTypeVector)
        return packed_integer(m, to);
    return is_number(m, to) && ir_op_of(m, from) == SpvOpTypeVector ? packed_integer(m, from) : 0;
}

ir_id as_castable(ir_builder *b, ir_id value, ir_id type)
{
    ir_module *m = b->m;
    ir_id own = ir_type_of(m, value);
    if (is_cast_as_value(m, value))
        return IR_EMIT(b, SpvOpSelect, own, ir_const_bool(m, true), value, value);
    ir_id between = ir_is_kernel(m) ? 0 : type_between(m, own, type);
    return between && between != own && between != type ? IR_EMIT(b, SpvOpBitcast, between, value) : value;
}

ir_id cast_bits(ir_builder *b, ir_id type, ir_id value)
{
    if (ir_type_of(b->m, value) == type)
        return value;
    ir_id castable = as_castable(b, value, type);
    return IR_EMIT(b, SpvOpBitcast, type, castable);
}

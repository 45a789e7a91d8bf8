#include "analysis/bounds.h"

/* As an unsigned number. */
static uint64_t upper_bound(const ir_module *m, ir_id value)
{
    const ir_inst *def = ir_def(m, value);
    /* A bound that is below an array's length has no sign to extend. */
    if (def->op == SpvOpUConvert ||
        (def->op == SpvOpSConvert && ir_width(m, ir_type_of(m, ir_source(def))) >= 32))
        def = ir_def(m, ir_source(def));
    uint64_t bits = UINT64_MAX;
    if (def->op == SpvOpBitwiseAnd &&
        (ir_const_value(m, ir_right(def), &bits) || ir_const_value(m, ir_left(def), &bits)))
        return bits;
    if (def->op == SpvOpUMod && ir_const_value(m, ir_right(def), &bits))
        return bits - 1;
    return ir_const_value(m, def->id, &bits) ? bits : UINT64_MAX;
}

bool index_is_in_range(const ir_module *m, ir_id type, ir_id index)
{
    return ir_op_of(m, type) == SpvOpTypeRuntimeArray || upper_bound(m, index) < ir_member_count(m, type);
}

bool indices_may_overrun(const ir_module *m, ir_id pointer, const ir_id *indices, uint32_t count)
{
    if (!ir_is_physical(m) && ir_storage_at(m, pointer) != SpvStorageClassPhysicalStorageBuffer)
        return false;
    ir_id type = ir_pointee_of(m, pointer);
    for (uint32_t i = 0; i < count; i++) {
        if (!index_is_in_range(m, type, indices[i]))
            return true;
        type = ir_indexed_type(m, type, indices[i]);
    }
    return false;
}

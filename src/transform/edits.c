#include "transform/edits.h"

#include "analysis/decorations.h"
#include "analysis/type_facts.h"

bool takes_non_uniform(const ir_module *m, ir_id id)
{
    return ir_function_of(ir_def(m, id)) && ir_op_of(m, id) != SpvOpVariable;
}

ir_id as_non_uniform(ir_builder *b, ir_id value)
{
    ir_module *m = b->m;
    if (!takes_non_uniform(m, value) || decorations_of(m, value) & DECOR_NON_UNIFORM)
        return value;
    ir_id type = ir_type_of(m, value);
    if (!type_has(m, type, TYPE_IS_OPAQUE)) /* A copy of a pointer cannot be an argument. */
        value = IR_EMIT(b, SpvOpCopyObject, type, value);
    ir_decorate(m, value, SpvDecorationNonUniform, NULL, 0);
    return value;
}

void replace_value(ir_module *m, ir_inst *inst, ir_id value)
{
    if (decorations_of(m, inst->id) & DECOR_NON_UNIFORM) {
        ir_builder b = ir_after(m, inst);
        value = as_non_uniform(&b, value);
    }
    ir_replace(m, inst, value);
}

static ir_id as_holder(ir_module *m, ir_id variable)
{
    if (ir_storage_of(m, ir_without_arrays(m, ir_pointee_of(m, variable))) ==
        SpvStorageClassPhysicalStorageBuffer)
        ir_decorate(m, variable, SpvDecorationAliasedPointer, NULL, 0);
    return variable;
}

ir_id add_local(ir_module *m, ir_function *function, ir_id pointee)
{
    return as_holder(m, ir_add_local(m, function, pointee));
}

ir_id add_private(ir_module *m, ir_id pointee)
{
    return as_holder(m, ir_add_global(m, SpvStorageClassPrivate, pointee));
}

/* SPIRV-Cross declares no temporary for the copy of a pointer, so a pointer goes through a local. */
void copy_for_users(ir_module *m, ir_inst *inst)
{
    ir_builder b = ir_after(m, inst);
    ir_id local = ir_is_pointer(m, inst->type) ? add_local(m, ir_function_of(inst), inst->type) : 0;
    ir_id copy = local ? ir_load(&b, local) : IR_EMIT(&b, SpvOpCopyObject, inst->type, inst->id);
    ir_replace_uses(m, inst->id, copy);
    ir_copy_decorations(m, inst->id, copy);
    b = ir_after(m, inst);
    if (local)
        ir_store(&b, local, inst->id);
    else
        ir_set_operand(m, ir_def(m, copy), IR_SOURCE, inst->id);
}

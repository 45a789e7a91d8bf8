/* Edits that several steps make. */
#include "opt/context.h"

ir_id opt_as_non_uniform(optimizer *o, ir_builder *b, ir_id value)
{
    ir_module *m = o->m;
    if (!ir_function_of(ir_def(m, value)) || opt_decorations(o, value) & DECOR_NON_UNIFORM)
        return value;
    ir_id type = ir_type_of(m, value);
    if (!opt_type_has(o, type, TYPE_IS_OPAQUE)) /* A copy of a pointer cannot be an argument. */
        value = IR_EMIT(b, SpvOpCopyObject, type, value);
    ir_decorate(m, value, SpvDecorationNonUniform, NULL, 0);
    return value;
}

void opt_replace(optimizer *o, ir_inst *inst, ir_id value)
{
    if (opt_decorations(o, inst->id) & DECOR_NON_UNIFORM) {
        ir_builder b = ir_after(o->m, inst);
        value = opt_as_non_uniform(o, &b, value);
    }
    ir_replace(o->m, inst, value);
}

void opt_remove(optimizer *o, ir_inst *inst)
{
    if (o->has_debug_info && inst->id)
        ir_detach(o->m, inst->id);
    ir_remove(o->m, inst);
}

void opt_trim_interfaces(optimizer *o, uint32_t mark)
{
    IR_EACH(entry_point, &o->m->sections[IR_ENTRY_POINTS]) {
        u32_vec ops = {0};
        for (uint32_t i = 0, start = ir_interface_start(entry_point); i < entry_point->count; i++)
            if (i < start || opt_mark(o, entry_point->ops[i]) != mark)
                VEC_PUSH(&o->scratch, &ops, entry_point->ops[i]);
        if (ops.count != entry_point->count)
            ir_rewrite(o->m, entry_point, SpvOpEntryPoint, 0, ops.items, ops.count);
    }
}

ir_id opt_add_local(optimizer *o, ir_function *function, ir_id pointee)
{
    ir_id variable = ir_add_local(o->m, function, pointee);
    if (ir_storage_of(o->m, ir_without_arrays(o->m, pointee)) == SpvStorageClassPhysicalStorageBuffer)
        ir_decorate(o->m, variable, SpvDecorationAliasedPointer, NULL, 0);
    return variable;
}

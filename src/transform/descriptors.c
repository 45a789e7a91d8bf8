#include "transform/descriptors.h"

#include "analysis/host_changes.h"
#include "analysis/origin.h"

void set_binding(ir_module *m, ir_id variable, uint32_t binding)
{
    set_resource_origin(m, variable, origin_of_resource(m, variable));
    ir_set_operand(m, ir_find_decoration(m, variable, SpvDecorationBinding), IR_DECORATION_VALUE, binding);
}

ir_id add_descriptor_like(ir_module *m, const ir_inst *like, ir_id pointee, const char *suffix)
{
    ir_id variable = ir_add_global(m, ir_storage_class(like), pointee);
    ir_copy_decorations(m, like->id, variable);
    set_resource_origin(m, variable, origin_of_resource(m, like->id));
    if (ir_name(m, like->id))
        ir_set_name(m, variable, arena_printf(&m->arena, "%.1000s%s", ir_name(m, like->id), suffix));
    ir_inst_vec users = ir_users(m, &m->arena, like->id);
    VEC_EACH(i, &users)
        if (users.items[i]->op == SpvOpEntryPoint)
            ir_append_operands(m, users.items[i], &variable, 1);
    return variable;
}

ir_id with_element(ir_module *m, ir_id type, ir_id element)
{
    if (!ir_is_array(m, type))
        return element;
    const ir_inst *array = ir_def(m, type);
    uint32_t ops[] = {with_element(m, ir_element_type(array), element), ir_word(array, IR_LENGTH_ID)};
    return ir_intern(m, (SpvOp)array->op, 0, ops, array->count);
}

ir_id load_same_element(ir_builder *b, const ir_inst *load, ir_id variable)
{
    pointer_origin origin = origin_of(b->m, &b->m->arena, ir_pointer(load));
    ir_id pointer = ir_access_chain(b, variable, origin.path.items, origin.path.count),
          value = ir_load(b, pointer);
    if (origin.non_uniform)
        ir_decorate(b->m, pointer, SpvDecorationNonUniform, NULL, 0);
    ir_copy_decorations(b->m, load->id, value);
    return value;
}

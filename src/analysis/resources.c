#include "analysis/resources.h"

ir_id variable_data_type(const ir_module *m, const ir_inst *variable)
{
    return variable->op == SpvOpUntypedVariableKHR ? ir_data_type(variable) : ir_pointee(m, variable->type);
}

static resource_vec find_resources(const ir_module *m, arena *a, bool with_untyped)
{
    resource_vec found = {0};
    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        bool is_wanted = with_untyped ? ir_is_variable(global) : global->op == SpvOpVariable;
        const ir_inst *binding = is_wanted ? ir_find_decoration(m, global->id, SpvDecorationBinding) : NULL;
        const ir_inst *set = binding ? ir_find_decoration(m, global->id, SpvDecorationDescriptorSet) : NULL;
        if (binding)
            VEC_PUSH(a, &found,
                     (resource){global, set ? ir_decoration_value(set) : 0, ir_decoration_value(binding),
                                ir_without_arrays(m, variable_data_type(m, global))});
    }
    return found;
}

resource_vec resources_of(const ir_module *m, arena *a)
{
    return find_resources(m, a, false);
}

resource_vec resources_with_untyped(const ir_module *m, arena *a)
{
    return find_resources(m, a, true);
}

bool is_read_only_buffer(const ir_module *m, const ir_inst *variable)
{
    ir_id block = ir_without_arrays(m, ir_pointee(m, variable->type));
    if (ir_op_of(m, block) != SpvOpTypeStruct)
        return false;
    if (ir_find_decoration(m, variable->id, SpvDecorationNonWritable))
        return true;
    for (uint32_t i = 0; i < ir_member_count(m, block); i++)
        if (!ir_find_member_decoration(m, block, i, SpvDecorationNonWritable))
            return false;
    return true;
}

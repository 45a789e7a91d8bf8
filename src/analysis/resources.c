#include "analysis/resources.h"

resource_vec resources_of(const ir_module *m, arena *a)
{
    resource_vec found = {0};
    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        const ir_inst *binding =
            global->op == SpvOpVariable ? ir_find_decoration(m, global->id, SpvDecorationBinding) : NULL;
        const ir_inst *set = binding ? ir_find_decoration(m, global->id, SpvDecorationDescriptorSet) : NULL;
        if (binding)
            VEC_PUSH(a, &found,
                     (resource){global, set ? ir_decoration_value(set) : 0, ir_decoration_value(binding),
                                ir_without_arrays(m, ir_pointee(m, global->type))});
    }
    return found;
}

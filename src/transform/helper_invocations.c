#include "transform/helper_invocations.h"

static bool is_helper_built_in(const ir_module *m, ir_id variable)
{
    const ir_inst *annotation = ir_find_decoration(m, variable, SpvDecorationBuiltIn);
    return annotation && ir_decoration_value(annotation) == SpvBuiltInHelperInvocation;
}

/* An entry point may list a built-in only once. */
static ir_id built_in_for(ir_module *m, const ir_inst *entry_point)
{
    for (uint32_t i = ir_interface_start(entry_point); i < entry_point->count; i++)
        if (is_helper_built_in(m, entry_point->ops[i]))
            return entry_point->ops[i];
    ir_id variable = ir_add_global(m, SpvStorageClassInput, ir_type_bool(m));
    ir_decorate(m, variable, SpvDecorationBuiltIn, WORDS(SpvBuiltInHelperInvocation));
    if (m->version >= SPIRV_VERSION(1, 6) && ir_memory_model(m) != SpvMemoryModelVulkan)
        ir_decorate(m, variable, SpvDecorationVolatile, NULL, 0);
    return variable;
}

static ir_id add_flag(ir_module *m)
{
    ir_id flag = ir_add_global(m, SpvStorageClassPrivate, ir_type_bool(m));
    ir_append_operands(m, ir_def(m, flag), WORDS(ir_const_bool(m, false)));
    ir_set_name(m, flag, "is_helper");
    IR_EACH_IN_CODE(inst, m) {
        if (inst->op != SpvOpDemoteToHelperInvocation)
            continue;
        ir_builder b = ir_before(m, inst);
        ir_store(&b, flag, ir_const_bool(m, true));
    }
    return flag;
}

ir_id track_helper_invocations(pass_context *c)
{
    ir_module *m = c->m;
    ir_id flag = 0;
    map done = {0};
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS]) {
        ir_function *function = ir_function_at(m, ir_entry_function(entry_point));
        if (ir_execution_model(entry_point) != SpvExecutionModelFragment || !function->first ||
            map_get(&done, function->def->id))
            continue;
        map_put(&c->arena, &done, function->def->id, 1);
        if (!flag)
            flag = add_flag(m);
        ir_id built_in = built_in_for(m, entry_point);
        ir_builder b = ir_before(m, ir_body_of(m, function->first));
        ir_store(&b, flag, IR_EMIT(&b, SpvOpLoad, ir_type_bool(m), built_in, SpvMemoryAccessVolatileMask));
    }
    return flag;
}

/* Keeps a Private flag that says whether this is a fragment shader's helper invocation.
 *
 * There an atomic does nothing and returns anything, so a compare-exchange loop might never end. A flag,
 * unlike the built-in, can be read in a function that other stages call too. */
#include "lower/coopvec/steps.h"

static bool is_helper_built_in(const ir_module *m, ir_id variable)
{
    const ir_inst *annotation = ir_find_decoration(m, variable, SpvDecorationBuiltIn);
    return annotation && ir_decoration_value(annotation) == SpvBuiltInHelperInvocation;
}

/* An entry point may list a built-in only once. */
static ir_id built_in_for(lowering *c, const ir_inst *entry_point)
{
    for (uint32_t i = ir_interface_start(entry_point); i < entry_point->count; i++)
        if (is_helper_built_in(c->m, entry_point->ops[i]))
            return entry_point->ops[i];
    ir_id variable = ir_add_global(c->m, SpvStorageClassInput, c->boolean);
    ir_decorate(c->m, variable, SpvDecorationBuiltIn, WORDS(SpvBuiltInHelperInvocation));
    if (c->m->version >= SPIRV_VERSION(1, 6) && ir_memory_model(c->m) != SpvMemoryModelVulkan)
        ir_decorate(c->m, variable, SpvDecorationVolatile, NULL, 0);
    return variable;
}

static void add_flag(lowering *c)
{
    c->coopvec->helper_flag = ir_add_global(c->m, SpvStorageClassPrivate, c->boolean);
    ir_append_operands(c->m, ir_def(c->m, c->coopvec->helper_flag), WORDS(ir_const_bool(c->m, false)));
    ir_set_name(c->m, c->coopvec->helper_flag, "is_helper");
    IR_EACH_FUNCTION(function, c->m) {
        IR_EACH_BLOCK(block, function) {
            IR_EACH(inst, &block->insts) {
                if (inst->op != SpvOpDemoteToHelperInvocation)
                    continue;
                ir_builder b = ir_before(c->m, inst);
                ir_store(&b, c->coopvec->helper_flag, ir_const_bool(c->m, true));
            }
        }
    }
}

void cv_track_helper_invocations(lowering *c)
{
    map done = {0};
    IR_EACH(entry_point, &c->m->sections[IR_ENTRY_POINTS]) {
        ir_function *function = ir_function_at(c->m, ir_entry_function(entry_point));
        if (ir_execution_model(entry_point) != SpvExecutionModelFragment || !function->first ||
            map_get(&done, function->def->id))
            continue;
        map_put(&c->arena, &done, function->def->id, 1);
        if (!c->coopvec->helper_flag)
            add_flag(c);
        ir_id built_in = built_in_for(c, entry_point);
        ir_builder b = ir_before(c->m, ir_body_of(c->m, function->first));
        ir_store(&b, c->coopvec->helper_flag,
                 IR_EMIT(&b, SpvOpLoad, c->boolean, built_in, SpvMemoryAccessVolatileMask));
    }
}

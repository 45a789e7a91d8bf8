/* Some built-ins change while an invocation runs, and a driver may give the old value unless the module says
 * Volatile: on the variable, or under Vulkan's memory model on each load. DXC leaves that to legalization,
 * and the validator does not check it. See VUID-StandaloneSpirv-VulkanMemoryModel-04678 and -04679. */
#include "transform/pass.h"

#include "analysis/effects.h"
#include "analysis/pointer_uses.h"

static void mark_loads(ir_module *m, arena *a, ir_inst *variable)
{
    pointer_uses derived = pointer_uses_of(m, a, variable, false);
    VEC_EACH(i, &derived.uses) {
        ir_inst *load = derived.uses.items[i].user;
        if (load->op != SpvOpLoad || ir_load_mask(load) & SpvMemoryAccessVolatileMask)
            continue;
        if (load->count > 1)
            ir_set_operand(m, load, IR_LOAD_MASK, ir_load_mask(load) | SpvMemoryAccessVolatileMask);
        else
            ir_append_operands(m, load, WORDS(SpvMemoryAccessVolatileMask));
    }
}

/* Before SPIR-V 1.6, OpIsHelperInvocationEXT is the way to ask anew. */
static bool can_change(const ir_module *m, SpvExecutionModel stage, SpvBuiltIn built_in)
{
    return built_in_may_change(built_in, stage) &&
           (built_in != SpvBuiltInHelperInvocation || m->version >= SPIRV_VERSION(1, 6));
}

static void repair_volatile_built_ins(pass_context *c)
{
    ir_module *m = c->m;
    arena *a = &c->arena;
    map done = {0};
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS]) {
        for (uint32_t i = ir_interface_start(entry_point); i < entry_point->count; i++) {
            ir_id variable = entry_point->ops[i];
            const ir_inst *annotation = ir_find_decoration(m, variable, SpvDecorationBuiltIn);
            if (!annotation ||
                !can_change(m, ir_execution_model(entry_point), ir_decoration_value(annotation)) ||
                map_get(&done, variable))
                continue;
            map_put(a, &done, variable, 1);
            uint64_t edits = m->edits;
            if (ir_memory_model(m) == SpvMemoryModelVulkan)
                mark_loads(m, a, ir_def(m, variable));
            else
                ir_decorate(m, variable, SpvDecorationVolatile, NULL, 0);
            m->rewrites += edits != m->edits;
        }
    }
}

static const pass_option flag = {
    {"spread-volatile-semantics", NULL, "mark Volatile the built-ins that change, in any language"},
    .role = OPTION_RUNS_IN_PLACE};

static bool applies(const pass_context *c)
{
    return is_from_hlsl(c->m, c->settings) || pass_given(c, &flag);
}

const pass pass_volatile_built_ins = {
    {"volatile-built-ins", NULL, "marks Volatile those of HLSL's built-ins that change while a shader runs"},
    PASS_OPTIONS(&flag),
    .applies = applies,
    .run = repair_volatile_built_ins,
};

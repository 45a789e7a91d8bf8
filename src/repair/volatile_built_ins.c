/* Some built-ins change while an invocation runs, and a driver may give the old value unless the module says
 * Volatile: on the variable, or under Vulkan's memory model on each load. The validator does not check it.
 * See VUID-StandaloneSpirv-VulkanMemoryModel-04678 and -04679. */
#include "repair/forms.h"

#include "analysis/pointer_uses.h"

/* After a trace or a call, the invocation may go on in another subgroup. */
static bool may_be_repacked(SpvExecutionModel stage)
{
    return stage == SpvExecutionModelRayGenerationKHR || stage == SpvExecutionModelClosestHitKHR ||
           stage == SpvExecutionModelMissKHR || stage == SpvExecutionModelIntersectionKHR ||
           stage == SpvExecutionModelCallableKHR;
}

static bool can_change(const ir_module *m, SpvExecutionModel stage, SpvBuiltIn built_in)
{
    switch (built_in) {
    case SpvBuiltInHelperInvocation: /* Before 1.6, OpIsHelperInvocationEXT is the way to ask. */
        return stage == SpvExecutionModelFragment && m->version >= SPIRV_VERSION(1, 6);
    case SpvBuiltInRayTmaxKHR:
        return stage == SpvExecutionModelIntersectionKHR;
    case SpvBuiltInSMIDNV:
    case SpvBuiltInWarpIDNV:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInSubgroupLocalInvocationId:
    case SpvBuiltInSubgroupEqMask:
    case SpvBuiltInSubgroupGeMask:
    case SpvBuiltInSubgroupGtMask:
    case SpvBuiltInSubgroupLeMask:
    case SpvBuiltInSubgroupLtMask:
        return may_be_repacked(stage);
    default:
        return false;
    }
}

static void mark_loads(ir_module *m, arena *a, ir_inst *variable)
{
    pointer_uses derived = pointer_uses_of(m, a, variable, false);
    VEC_EACH(i, &derived.uses) {
        ir_inst *load = derived.uses.items[i].user;
        if (load->op != SpvOpLoad || ir_word(load, 1) & SpvMemoryAccessVolatileMask)
            continue;
        if (load->count > 1)
            ir_set_operand(m, load, 1, load->ops[1] | SpvMemoryAccessVolatileMask);
        else
            ir_append_operands(m, load, WORDS(SpvMemoryAccessVolatileMask));
    }
}

void repair_volatile_built_ins(ir_module *m, arena *a)
{
    map done = {0};
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS]) {
        for (uint32_t i = ir_interface_start(entry_point); i < entry_point->count; i++) {
            ir_id variable = entry_point->ops[i];
            const ir_inst *annotation = ir_find_decoration(m, variable, SpvDecorationBuiltIn);
            if (!annotation || !can_change(m, entry_point->ops[0], annotation->ops[2]) ||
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

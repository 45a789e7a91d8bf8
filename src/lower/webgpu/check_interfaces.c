/* The inputs and outputs that WebGPU has. */
#include "lower/webgpu/check.h"
#include "lower/webgpu/webgpu.h"

enum { LOCATIONS = 16, COLOR_ATTACHMENTS = 8 }; /* What every device has. */

static bool is_standard(SpvBuiltIn built_in, SpvStorageClass storage)
{
    switch (built_in) {
    case SpvBuiltInPosition:
    case SpvBuiltInVertexIndex:
    case SpvBuiltInInstanceIndex:
    case SpvBuiltInFragCoord:
    case SpvBuiltInFrontFacing:
    case SpvBuiltInFragDepth:
    case SpvBuiltInSampleId:
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInLocalInvocationId:
    case SpvBuiltInLocalInvocationIndex:
    case SpvBuiltInGlobalInvocationId:
        return true;
    case SpvBuiltInClipDistance:
        return storage == SpvStorageClassOutput;
    default:
        return false;
    }
}

static bool is_allowed(const pass_context *c, SpvBuiltIn built_in)
{
    const grammar_entry *entry = grammar_find_value(grammar_find_kind("BuiltIn"), built_in);
    for (uint32_t i = 0; entry && i < entry->capability_count; i++)
        if (target_allows(c->settings, (SpvCapability)grammar_capability(entry, i)))
            return true;
    return false;
}

static void check_built_in(pass_context *c, const ir_inst *variable, SpvBuiltIn built_in)
{
    ir_module *m = c->m;
    if (built_in == SpvBuiltInPointCoord)
        no_form(m, variable, "PointCoord", "pass --drop-point-size to draw points of one pixel");
    else if (built_in == SpvBuiltInSampleMask && !ignores_limits(c))
        no_form(m, variable, "SampleMask that naga reads",
                "write the shader without it, or pass --ignore-webgpu-limits for Tint alone");
    else if (built_in != SpvBuiltInSampleMask && !is_standard(built_in, ir_storage_class(variable)) &&
             !is_allowed(c, built_in))
        no_form(m, variable, arena_printf(&m->arena, "built-in %s", grammar_value_name("BuiltIn", built_in)),
                "write the shader without it");
}

static void check_location(pass_context *c, const ir_inst *entry_point, const ir_inst *variable)
{
    ir_module *m = c->m;
    bool is_color = ir_execution_model(entry_point) == SpvExecutionModelFragment &&
                    ir_storage_class(variable) == SpvStorageClassOutput;
    uint32_t location = 0, count = is_color ? COLOR_ATTACHMENTS : LOCATIONS;
    ir_decoration_literal(m, variable->id, SpvDecorationLocation, &location);
    if (location >= count && !ignores_limits(c))
        no_form(m, variable, arena_printf(&m->arena, "location %u on every device", location),
                arena_printf(&m->arena, "keep these locations below %u, " BEYOND_LIMITS, count));
    else if (ir_find_decoration(m, variable->id, SpvDecorationIndex) && !ignores_limits(c))
        no_form(m, variable, "dual-source blending on every device", "blend in two passes, " BEYOND_LIMITS);
}

/* naga reads every perspective input at the pixel's center, without a word. */
static void check_sampling(pass_context *c, const ir_inst *variable)
{
    ir_module *m = c->m;
    bool is_off_center = ir_find_decoration(m, variable->id, SpvDecorationCentroid) ||
                         ir_find_decoration(m, variable->id, SpvDecorationSample);
    if (is_off_center && ir_storage_class(variable) == SpvStorageClassInput && !ignores_limits(c) &&
        !ir_find_decoration(m, variable->id, SpvDecorationNoPerspective))
        no_form(
            m, variable, "centroid or sample inputs that naga reads",
            "remove the qualifier, or pass --ignore-webgpu-limits for Tint, or to let naga use the center");
}

void check_interfaces(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS])
        for (uint32_t i = ir_interface_start(entry_point); i < entry_point->count; i++) {
            const ir_inst *variable = ir_def(m, entry_point->ops[i]);
            if (built_in_of(m, variable->id) != SpvBuiltInMax) {
                check_built_in(c, variable, built_in_of(m, variable->id));
                continue;
            }
            check_location(c, entry_point, variable);
            check_sampling(c, variable);
        }
}

/* Negates the Y of each vertex shader's position. Y points down in Vulkan's clip space and up in WebGPU's, so
 * a shader that was written for a viewport of positive height draws upside down without this. */
#include "lower/webgpu/webgpu.h"

/* The indices that lead from the variable to the position's Y. Returns how many, or 0 if it has none. */
static uint32_t path_to_y(ir_module *m, ir_id variable, ir_id path[2])
{
    uint32_t count = 0, built_in = built_in_of(m, variable);
    const ir_inst *block = ir_def(m, ir_pointee_of(m, variable));
    for (uint32_t i = 0; block->op == SpvOpTypeStruct && i < block->count && !count; i++)
        if (ir_member_decoration_literal(m, block->id, i, SpvDecorationBuiltIn, &built_in) &&
            built_in == SpvBuiltInPosition)
            path[count++] = ir_const_u32(m, i);
    ir_id type = count ? ir_indexed_type(m, block->id, path[0]) : block->id;
    if (built_in != SpvBuiltInPosition || ir_op_of(m, type) != SpvOpTypeVector ||
        ir_op_of(m, ir_scalar_type(m, type)) != SpvOpTypeFloat)
        return 0;
    path[count++] = ir_const_u32(m, 1);
    return count;
}

static void flip_variable(pass_context *c, const ir_inst *entry_point, ir_id variable)
{
    ir_module *m = c->m;
    ir_id path[2];
    uint32_t count = path_to_y(m, variable, path);
    ir_inst_vec returns = returns_of(&c->scratch, function_of_entry_point(m, entry_point));
    for (uint32_t i = 0; count && i < returns.count; i++) {
        ir_builder b = ir_before(m, returns.items[i]);
        ir_id pointer = ir_access_chain(&b, variable, path, count), y = ir_load(&b, pointer);
        ir_store(&b, pointer, IR_EMIT(&b, SpvOpFNegate, ir_type_of(m, y), y));
        m->rewrites++;
    }
}

static void flip(pass_context *c)
{
    IR_EACH(entry_point, &c->m->sections[IR_ENTRY_POINTS])
        for (uint32_t i = ir_interface_start(entry_point); i < entry_point->count; i++)
            if (ir_execution_model(entry_point) == SpvExecutionModelVertex)
                flip_variable(c, entry_point, entry_point->ops[i]);
}

static const pass_option flag = {{"flip-vertex-y", NULL, "negate the Y of a vertex shader's position"},
                                 .role = OPTION_RUNS_IN_PLACE};

const pass pass_flip_vertex_y = {
    {"flip-vertex-y", NULL, "negates the Y of each vertex shader's position"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&flag),
    .applies = is_shader,
    .run = flip,
};

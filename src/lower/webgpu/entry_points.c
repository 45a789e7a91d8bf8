/* Refuses the stages that WebGPU lacks, and gives each entry point a function of its own.
 *
 *   Before:  OpEntryPoint Vertex %f "a"      After:  OpEntryPoint Vertex %f "a"
 *            OpEntryPoint Vertex %f "b"              OpEntryPoint Vertex %copy_of_f "b"
 *
 * naga keeps one entry point for each function, and later passes add code that belongs to one entry point. */
#include "lower/webgpu/webgpu.h"

static bool check_stage(ir_module *m, const ir_inst *entry_point)
{
    uint32_t stage = ir_execution_model(entry_point);
    if (is_webgpu_stage(entry_point))
        return function_of_entry_point(m, entry_point)->first ||
               no_form(m, entry_point, "imported entry points", "link the module first");
    return no_form(m, entry_point,
                   arena_printf(&m->arena, "%s stage", grammar_value_name("ExecutionModel", stage)),
                   "it has vertex, fragment and compute shaders");
}

static bool suits_stage(const ir_inst *mode, uint32_t stage)
{
    bool is_size = ir_execution_mode(mode) == SpvExecutionModeLocalSize ||
                   ir_execution_mode(mode) == SpvExecutionModeLocalSizeId;
    return stage == (is_size ? SpvExecutionModelGLCompute : SpvExecutionModelFragment);
}

static void give_own_function(pass_context *c, ir_inst *entry_point)
{
    ir_module *m = c->m;
    ir_function *shared = function_of_entry_point(m, entry_point);
    map ids = {0};
    ir_id copy = ir_clone_function(m, shared, shared, &c->scratch, &ids)->def->id;
    ir_inst_vec users = ir_users(m, &c->scratch, shared->def->id);
    VEC_EACH(i, &users) {
        ir_inst *mode = users.items[i];
        if (mode->list == &m->sections[IR_EXECUTION_MODES] &&
            suits_stage(mode, ir_execution_model(entry_point)))
            ir_set_operand(m, ir_insert_copy(m, mode->list, NULL, mode, 0, NULL), IR_ANNOTATED, copy);
    }
    ir_set_operand(m, entry_point, IR_ENTRY_FUNCTION, copy);
    m->rewrites++;
}

static void separate_entry_points(pass_context *c)
{
    ir_module *m = c->m;
    if (!m->sections[IR_ENTRY_POINTS].first)
        no_form(m, m->sections[IR_MEMORY_MODEL].first, "modules without an entry point",
                "link the module first");
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS]) {
        if (!check_stage(m, entry_point))
            return;
        if (pass_mark(c, ir_entry_function(entry_point)))
            give_own_function(c, entry_point);
        pass_set_mark(c, ir_entry_function(entry_point), 1);
    }
}

const pass pass_webgpu_stages = {
    {"webgpu-stages", NULL,
     "refuses the stages that WebGPU lacks, and separates entry points that share a function"},
    .selection = PASS_ON_REQUEST,
    .run = separate_entry_points,
};

/* Deletes the debug information that a translator refuses. It runs last, so that the other passes'
 * diagnostics can quote source lines.
 *
 * Leaves: names, and OpLine inside functions. */
#include "lower/webgpu/webgpu.h"

static bool is_refused(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == SpvOpName) /* naga looks for the types of coordinates among those without a name. */
        return ir_op_of(m, ir_annotated(inst)) == SpvOpTypeVector;
    bool is_in_block = ir_block_of(inst) && inst->list == &ir_block_of(inst)->insts;
    return inst->op == SpvOpNop || inst->op == SpvOpSourceContinued || ir_is_debug_info(m, inst) ||
           ((inst->op == SpvOpLine || inst->op == SpvOpNoLine) && !is_in_block);
}

static void drop_debug_info(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_LIST(list, m)
        IR_EACH_SAFE(inst, list)
            if (is_refused(m, inst))
                ir_remove(m, inst);
    IR_EACH_SAFE(import, &m->sections[IR_IMPORTS])
        if (!ir_first_use(m, import->id) && strcmp(ir_string(import, 0), "GLSL.std.450") != 0)
            ir_remove(m, import);
    bool has_others = false;
    IR_EACH(import, &m->sections[IR_IMPORTS])
        has_others |= starts_with(ir_string(import, 0), "NonSemantic.");
    if (!has_others)
        ir_remove_extension(m, "SPV_KHR_non_semantic_info");
}

const pass pass_drop_debug_info = {
    {"drop-debug-info", NULL, "deletes the debug information that WebGPU's translators refuse"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = drop_debug_info,
};

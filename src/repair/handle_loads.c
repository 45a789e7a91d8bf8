/* Loads each image and sampler in the block that uses it. Vulkan asks for that, and the validator does not
 * check it.
 *
 *   Before:  %image = OpLoad %texture        After:  if (c) {
 *            if (c) {                                    %image = OpLoad %texture
 *                OpImageFetch %image ...                 OpImageFetch %image ...
 *            }                                       }
 *
 * Leaves: acceleration structures, which may be used in any block. */
#include "transform/pass.h"
#include "transform/rematerialize.h"

static bool is_used_elsewhere(const ir_module *m, const ir_inst *inst)
{
    IR_EACH_USE(use, m, inst->id)
        if (use->user->list != inst->list && !ir_is_debug(m, use->user))
            return true;
    return false;
}

static void load_in_place(pass_context *c)
{
    ir_module *m = c->m;
    ir_function_vec functions = {0};
    IR_EACH(type, &m->sections[IR_GLOBALS]) {
        if (!ir_is_handle(m, type->id) || type->op == SpvOpTypeAccelerationStructureKHR)
            continue;
        IR_EACH_USE(use, m, type->id) {
            const ir_inst *load = use->user;
            if (load->op != SpvOpLoad || pass_mark(c, ir_function_of(load)->def->id) ||
                !is_used_elsewhere(m, load))
                continue;
            pass_set_mark(c, ir_function_of(load)->def->id, 1);
            VEC_PUSH(&c->arena, &functions, ir_function_of(load));
        }
    }
    VEC_EACH(i, &functions)
        rematerialize_uses(c, functions.items[i]);
}

const pass pass_handle_loads = {
    {"handle-loads", NULL, "loads each image and sampler in the block that uses it"},
    .applies = is_shader,
    .run = load_in_place,
};

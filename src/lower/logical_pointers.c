/* Gives every logical pointer its real storage class, and removes illegal forms of pointers and handles.
 *
 *   Before:  %p = OpAccessChain %buffer %0 %i     After:  OpFunctionCall %f_for_buffer %i
 *            OpFunctionCall %f %p
 *
 * Requires:   nothing.
 * Guarantees: each pointer and handle is used as Vulkan allows.
 * Leaves:     legal forms, variable pointers among them where the module declares those, and the signatures
 *             of linked functions. It inlines nothing. */
#include "pointer/pointer.h"

static bool check_variable(ir_module *m, const ir_inst *variable)
{
    if (ir_storage_class(variable) == ir_storage_of(m, variable->type) || !ir_is_needed(m, variable->id))
        return true;
    ir_error(m, DIAG_ILLEGAL, variable, "this variable and its pointer type name different storage classes");
    return diag_hint(m->diag, "give both the same, which for an image or a sampler is UniformConstant");
}

/* A pointer takes its variable's class, except where nothing says which of the two is meant: for a handle,
 * and where one is a class of physical pointers. */
static void check_variables(ir_module *m)
{
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (global->op == SpvOpVariable && !check_variable(m, global))
            return;
    IR_EACH_FUNCTION(function, m) {
        if (!function->first)
            continue;
        IR_EACH_LOCAL(local, m, function)
            if (!check_variable(m, local))
                return;
    }
}

static void legalize_pointers(pass_context *c)
{
    if (pointer_localize(c, NULL))
        check_variables(c->m);
}

/* Bindless and linked modules may keep a handle in a variable. */
static bool holds_handle_or_pointer(pass_context *c, const ir_inst *variable)
{
    ir_module *m = c->m;
    if (!ir_points_to_private(m, variable->id) || !ir_is_private_class(ir_storage_class(variable)))
        return false;
    ir_id held = ir_without_arrays(m, ir_pointee(m, variable->type));
    if (ir_is_handle(m, held))
        return !target_has_bindless_handles(m, c->settings) && !ir_has_capability(m, SpvCapabilityLinkage);
    return ir_op_of(m, held) == SpvOpTypePointer && ir_is_private_class(ir_storage_of(m, held));
}

const pass pass_logical_pointers = {
    {"logical-pointers", NULL,
     "gives a shader's pointers their real storage class, and makes pointers and handles legal"},
    .applies = has_logical_addressing,
    .run = legalize_pointers,
    .forbids = {"a variable that holds a handle or a pointer to another",
                {SpvOpVariable},
                holds_handle_or_pointer},
};

/* Deletes the functions, blocks, variables and types that no entry point uses. Translators judge those too,
 * so an unused declaration from a shared header would otherwise fail the module.
 *
 * Leaves: outputs; specialization constants, since WebGPU refuses a value for one that is not there; and what
 *         the --preserve flags keep. */
#include "lower/webgpu/webgpu.h"
#include "transform/dead_code.h"
#include "transform/prune.h"

static void remove_unused(pass_context *c)
{
    ir_module *m = c->m;
    remove_dead_functions(c);
    IR_EACH_FUNCTION(function, m)
        if (function->first)
            prune_blocks(c, function);
    const pass_settings *given = c->settings;
    pass_settings keeping_constants = *given;
    keeping_constants.preserved.spec_constants = true;
    c->settings = &keeping_constants;
    remove_dead_globals(c);
    c->settings = given;
}

const pass pass_unused_declarations = {
    {"unused-declarations", NULL, "deletes the functions, variables and types that no entry point uses"},
    .selection = PASS_ON_REQUEST,
    .run = remove_unused,
};

/* Deletes the functions, blocks, variables and types that no entry point uses. Translators judge those too,
 * so an unused declaration from a shared header would otherwise fail the module.
 *
 * Leaves: outputs, and what the --preserve flags keep. */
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
    remove_dead_globals(c);
}

const pass pass_unused_declarations = {
    {"unused-declarations", NULL, "deletes the functions, variables and types that no entry point uses"},
    .selection = PASS_ON_REQUEST,
    .run = remove_unused,
};

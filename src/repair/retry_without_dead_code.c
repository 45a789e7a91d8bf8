/* The last resort for HLSL. DXC emits illegal code whose result nothing uses, and counts on legalization to
 * delete it. So a module from HLSL that cannot be made legal is tried again, with this pass first.
 *
 * Guarantees: what remains is called, and has an effect or feeds one.
 * Leaves:     control flow, inputs and outputs, what the --preserve flags name, and each unused resource with
 *             which the module can still be made legal. driver/retry.c searches for those. */
#include "analysis/roots.h"
#include "transform/dead_code.h"
#include "transform/interface.h"

enum { UNLISTED = 1 };

static bool may_go(pass_context *c, const ir_inst *variable)
{
    SpvStorageClass storage = ir_storage_at(c->m, variable->id);
    const preserved_set visible = {
        .interface = c->settings->preserved.interface, .inputs = true, .imports = true};
    return !is_root(c->m, variable, visible) &&
           (storage == SpvStorageClassPrivate || storage == SpvStorageClassWorkgroup ||
            pass_may_drop(c, variable->id));
}

/* DXC lists every global for every entry point. The pipeline lists again those that each uses. */
static void remove_dead_code(pass_context *c)
{
    ir_module *m = c->m;
    remove_dead_functions(c);
    remove_dead_values(c);

    pass_clear_scratch(c);
    ir_inst_vec unused = {0};
    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        if (global->op != SpvOpVariable) {
            ir_mark_maybe_dead(m, global->id);
        } else if (may_go(c, global)) {
            pass_set_mark(c, global->id, UNLISTED);
            if (!ir_is_needed(m, global->id) && !is_root(m, global, c->settings->preserved))
                VEC_PUSH(&c->arena, &unused, global);
        }
    }
    interface_trim(c, UNLISTED);
    VEC_EACH(i, &unused)
        ir_discard(m, unused.items[i]);
    m->rewrites += unused.count;
    sweep_dead_code(m);
}

static bool applies(const pass_context *c)
{
    return is_from_hlsl(c->m, c->settings);
}

const pass pass_retry_without_dead_code = {
    {"retry-without-dead-code", NULL, "tries HLSL that has no legal form again, without its dead code"},
    .occasion = PASS_ON_RETRY,
    .applies = applies,
    .run = remove_dead_code,
};

/* Makes each entry point list only the variables that its call tree uses. The variables themselves stay. */
#include "transform/interface.h"

static void list_only_used(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS])
        ir_rewrite(m, entry_point, SpvOpEntryPoint, 0, entry_point->ops, ir_interface_start(entry_point));
    interface_update(m);
}

static const pass_option flag = {
    {"remove-unused-interface-variables", NULL, "list in each entry point only what it uses"},
    .role = OPTION_RUNS_IN_ORDER};

const pass pass_remove_unused_interface_variables = {
    {"remove-unused-interface-variables", NULL, "lists in each entry point only the variables that it uses"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&flag),
    .run = list_only_used,
};

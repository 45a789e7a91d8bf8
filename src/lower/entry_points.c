/* Two flags that change what entry points declare. */
#include "transform/interface.h"

static void list_only_used(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS])
        ir_rewrite(m, entry_point, SpvOpEntryPoint, 0, entry_point->ops, ir_interface_start(entry_point));
    interface_update(m);
}

static const pass_option unused_flag = {
    {"remove-unused-interface-variables", NULL, "list in each entry point only what it uses"},
    .role = OPTION_RUNS_IN_ORDER};

const pass pass_remove_unused_interface_variables = {
    {"remove-unused-interface-variables", NULL, "lists in each entry point only the variables that it uses"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&unused_flag),
    .run = list_only_used,
};

static const pass_option reconvergence_flag = {
    {"modify-maximal-reconvergence", "add|remove", "set or clear MaximallyReconvergesKHR"},
    .role = OPTION_RUNS_IN_ORDER};

static void modify_reconvergence(pass_context *c)
{
    ir_module *m = c->m;
    if (!c->run->value)
        return;
    IR_EACH_SAFE(mode, &m->sections[IR_EXECUTION_MODES])
        if (ir_execution_mode(mode) == SpvExecutionModeMaximallyReconvergesKHR)
            ir_remove(m, mode);
    ir_remove_extension(m, "SPV_KHR_maximal_reconvergence");
    if (option_choice(&reconvergence_flag, c->run->value))
        return;
    ir_add_extension(m, "SPV_KHR_maximal_reconvergence");
    IR_EACH(entry_point, &m->sections[IR_ENTRY_POINTS]) {
        ir_id function = ir_entry_function(entry_point);
        if (!pass_mark(c, function))
            ir_insert(m, &m->sections[IR_EXECUTION_MODES], NULL, SpvOpExecutionMode, 0, 0,
                      WORDS(function, SpvExecutionModeMaximallyReconvergesKHR));
        pass_set_mark(c, function, 1);
    }
}

const pass pass_modify_maximal_reconvergence = {
    {"modify-maximal-reconvergence", NULL, "sets or clears MaximallyReconvergesKHR on each entry point"},
    .selection = PASS_ON_REQUEST,
    PASS_OPTIONS(&reconvergence_flag),
    .run = modify_reconvergence,
};

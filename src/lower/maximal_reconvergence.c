/* Sets or clears the execution mode MaximallyReconvergesKHR on every entry point, with its extension. */
#include "transform/equal_targets.h"
#include "transform/pass.h"

enum { CHOICE_ADD, CHOICE_REMOVE };

static const pass_option flag = {
    {"modify-maximal-reconvergence", "add|remove", "set or clear MaximallyReconvergesKHR"},
    .role = OPTION_RUNS_IN_ORDER,
    .specializes = true};

static void modify_reconvergence(pass_context *c)
{
    ir_module *m = c->m;
    if (!c->run->value)
        return;
    IR_EACH_SAFE(mode, &m->sections[IR_EXECUTION_MODES])
        if (ir_execution_mode(mode) == SpvExecutionModeMaximallyReconvergesKHR)
            ir_remove(m, mode);
    ir_remove_extension(m, "SPV_KHR_maximal_reconvergence");
    if (option_choice(&flag, c->run->value) == CHOICE_REMOVE)
        return;
    ir_rewrite_insts(m, merge_equal_targets);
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
    PASS_OPTIONS(&flag),
    .run = modify_reconvergence,
};

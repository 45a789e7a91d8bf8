/* The steps whose work is in transform/, because other passes need it too. */
#include "opt/context.h"
#include "transform/dead_code.h"
#include "transform/mem2reg.h"

static void promote_locals(pass_context *c, ir_function *function)
{
    mem2reg(c, function, &c->optimizer->phi_budget);
}

const pass pass_mem2reg = {
    {"mem2reg", NULL, "promotes locals to SSA values"},
    .run_on_function = promote_locals,
    .phases = PHASE_BODY,
};

const pass pass_dce = {
    {"dce", NULL, "deletes the instructions, selections and loops that have no effect"},
    .run_on_function = remove_dead_instructions,
    .phases = PHASE_BODY,
    .cuts_edges = true,
};

const pass pass_dead_functions = {
    {"dead-functions", NULL, "deletes the functions that no entry point or export reaches"},
    .run = remove_dead_functions,
    .phases = PHASE_START | PHASE_AFTER_WALK,
};

const pass pass_dead_globals = {
    {"dead-globals", NULL, "deletes unused variables, types and constants"},
    .run = remove_dead_globals,
    .phases = PHASE_FINISH,
};

const pass pass_dead_constants = {
    {"dead-constants", NULL, "deletes unused types and constants, and no variable"},
    .selection = PASS_ON_REQUEST,
    .run = remove_dead_types_and_constants,
    .phases = PHASE_FINISH,
};

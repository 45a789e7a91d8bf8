#include "opt/context.h"

extern const pass pass_mem2reg;

static void read_execution_modes(optimizer *o, ir_module *m)
{
    IR_EACH(mode, &m->sections[IR_EXECUTION_MODES]) {
        switch (ir_word(mode, IR_EXECUTION_MODE)) {
        case SpvExecutionModeRoundingModeRTZ:
        case SpvExecutionModeRoundingModeRTPINTEL:
        case SpvExecutionModeRoundingModeRTNINTEL:
            o->keeps_rounding = o->keeps_identities = true;
            break;
        case SpvExecutionModeDenormPreserve:
        case SpvExecutionModeDenormFlushToZero:
        case SpvExecutionModeSignedZeroInfNanPreserve:
        case SpvExecutionModeFPFastMathDefault:
            o->keeps_identities = true;
            break;
        default:
            break;
        }
    }
    if (ir_has_capability(m, SpvCapabilityFunctionFloatControlINTEL))
        o->keeps_rounding = o->keeps_identities = true;
}

/* Such an output must get the same bits as in any shader with the same expression. Which of its operands are
 * known to be constant depends on the rest of the module, and so must make no difference. */
static bool makes_output_invariant(const ir_module *m, const ir_inst *annotation)
{
    return ir_decoration_in(annotation) == SpvDecorationInvariant &&
           ir_storage_at(m, ir_annotated(annotation)) != SpvStorageClassInput;
}

optimizer optimizer_make(const pass_context *c)
{
    optimizer o = {.promotes = pass_has_step(c, &pass_mem2reg)};
    o.inline_budget = 2 * c->m->input_words + 4096;
    o.unroll_budget = 2 * c->m->input_words + 65536;
    o.phi_budget = c->m->input_words + 1024;
    read_execution_modes(&o, c->m);
    IR_EACH(annotation, &c->m->sections[IR_DECORATIONS])
        if (makes_output_invariant(c->m, annotation))
            o.keeps_rounding = o.keeps_identities = true;
    return o;
}

void opt_set_fact(pass_context *c, ir_id id, opt_fact fact, bool holds)
{
    uint32_t facts = id_table_get(&c->optimizer->facts, id);
    id_table_put(c->m->pool, &c->optimizer->facts, id, holds ? facts | fact : facts & ~(uint32_t)fact);
}

void opt_unsettle(pass_context *c, const ir_inst *inst)
{
    opt_set_fact(c, ir_function_of(inst)->def->id, FUNCTION_IS_SETTLED, false);
}

const ir_inst *opt_peek(const pass_context *c, ir_id id)
{
    bool is_guarded = decorations_of(c->m, id) & (DECOR_NON_UNIFORM | DECOR_COHERENT | DECOR_OTHER);
    return ir_def(c->m, is_guarded ? 0 : id);
}

bool opt_has_one_user(const pass_context *c, ir_id id)
{
    enum { MOST_USES_READ = 32 };
    const ir_inst *user = NULL;
    uint32_t seen = 0;
    IR_EACH_USE(use, c->m, id) {
        if (++seen > MOST_USES_READ)
            return false;
        if (c->has_debug_info && ir_is_debug_info(c->m, use->user))
            continue;
        if (user && user != use->user)
            return false;
        user = use->user;
    }
    return user;
}

bool opt_call_fits(const ir_module *m, const ir_inst *call)
{
    const ir_function *callee = ir_function_at(m, ir_callee(call));
    uint32_t i = 1;
    IR_EACH_PARAM(param, callee)
        if (ir_type_of(m, ir_word(call, i++)) != param->type)
            return false;
    return call->type == callee->def->type;
}

ir_inst_vec opt_calls_to(pass_context *c, const ir_function *function)
{
    ir_inst_vec calls = {0};
    IR_EACH_USE(use, c->m, function->def->id) {
        if (use->user->op != SpvOpFunctionCall)
            continue;
        if (!opt_call_fits(c->m, use->user))
            return (ir_inst_vec){0};
        VEC_PUSH(&c->scratch, &calls, use->user);
    }
    return calls;
}

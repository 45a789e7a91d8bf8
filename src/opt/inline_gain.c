/* One walk in the order of the blocks finds the values that follow from parameters and constants alone. */
#include "opt/inline_gain.h"

#include "analysis/effects.h"
#include "analysis/origin.h"
#include "opt/constants.h"

enum { MOST_PARAMETERS = 64, MOST_SETS = 16, MOST_SCALARS_PASSED = 64 };

typedef struct {
    pass_context *c;
    arena *arena;
    inline_gain gain;
    VEC(uint64_t) sources; /* The parameters that each such value follows from. `marks` has its index + 1. */
} gain_finder;

static bool holds_memory(ir_module *m, ir_id type)
{
    return ir_storage_of(m, type) == SpvStorageClassFunction || type_has(m, type, TYPE_IS_ARRAY) ||
           (is_aggregate(m, type) && count_scalars(m, type) > MOST_SCALARS_PASSED);
}

static void set_sources(gain_finder *g, ir_id value, uint64_t parameters)
{
    VEC_PUSH(&g->c->scratch, &g->sources, parameters);
    pass_set_mark(g->c, value, g->sources.count);
}

/* False if the value depends on anything else. */
static bool add_sources(const gain_finder *g, ir_id value, uint64_t *parameters)
{
    uint32_t mark = pass_mark(g->c, value);
    if (mark)
        *parameters |= g->sources.items[mark - 1];
    return mark || opt_is_constant(g->c->m, value) || !ir_type_of(g->c->m, value);
}

static void add_set(gain_finder *g, uint64_t parameters)
{
    VEC_EACH(i, &g->gain.deciding)
        if (!(g->gain.deciding.items[i] & ~parameters))
            return;
    if (parameters && g->gain.deciding.count < MOST_SETS)
        VEC_PUSH(g->arena, &g->gain.deciding, parameters);
}

static void note_deciding(gain_finder *g, ir_id value)
{
    uint64_t parameters = 0;
    if (add_sources(g, value, &parameters))
        add_set(g, parameters);
}

static void visit_call(gain_finder *g, const ir_inst *call, const inline_gain *callee)
{
    VEC_EACH(i, &callee->deciding) {
        uint64_t parameters = 0;
        bool is_known = true;
        for (uint32_t k = 0; k + 1 < call->count && k < MOST_PARAMETERS; k++)
            if (callee->deciding.items[i] >> k & 1)
                is_known &= add_sources(g, call->ops[1 + k], &parameters);
        if (is_known)
            add_set(g, parameters);
        g->gain.picks_descriptor |= is_known && parameters && callee->picks_descriptor;
    }
}

bool may_be_unrolled_counter(const ir_inst *inst)
{
    const ir_inst *loop = inst->op == SpvOpPhi ? ir_merge_if(ir_block_of(inst), SpvOpLoopMerge) : NULL;
    return loop && ir_loop_control(loop) & SpvLoopControlUnrollMask;
}

static bool divides_integers(const ir_inst *inst)
{
    return inst->op == SpvOpUDiv || inst->op == SpvOpSDiv || inst->op == SpvOpUMod || inst->op == SpvOpSMod ||
           inst->op == SpvOpSRem;
}

static void visit(gain_finder *g, const ir_inst *inst)
{
    ir_module *m = g->c->m;
    if (may_be_unrolled_counter(inst)) {
        set_sources(g, inst->id, 0);
    } else if (inst->op == SpvOpBranchConditional || inst->op == SpvOpSwitch) {
        note_deciding(g, ir_condition(inst));
    } else if (ir_is_access_chain(inst)) {
        if (inst->count > IR_CHAIN_INDEX &&
            (ir_is_local_variable(ir_def(m, ir_base(inst))) || indexes_descriptors(m, inst)))
            note_deciding(g, ir_chain_index(inst));
        g->gain.picks_descriptor |= indexes_descriptors(m, inst) && pass_mark(g->c, ir_chain_index(inst));
    } else if (inst->id && effect_of(m, inst) == EFFECT_NONE) {
        uint64_t parameters = 0;
        bool is_known = true;
        IR_EACH_ID_OPERAND(i, inst)
            is_known &= add_sources(g, inst->ops[i], &parameters);
        /* A driver makes use of a constant divisor, but not of a zero dividend. */
        if (divides_integers(inst))
            note_deciding(g, ir_left(inst));
        bool one_may_do = inst->op == SpvOpLogicalAnd || inst->op == SpvOpLogicalOr;
        if (is_known || (one_may_do && parameters))
            set_sources(g, inst->id, parameters);
        else if (inst->op == SpvOpSelect)
            note_deciding(g, ir_condition(inst));
    }
}

inline_gain inline_gain_of(pass_context *c, arena *a, ir_function *function,
                           const inline_gain *(*callee_gain)(const pass_context *c, ir_id callee))
{
    pass_clear_scratch(c);
    gain_finder g = {.c = c, .arena = a, .gain.frees_memory = holds_memory(c->m, function->def->type)};
    IR_EACH_PARAM(param, function) {
        g.gain.frees_memory |= holds_memory(c->m, param->type);
        if (g.sources.count < MOST_PARAMETERS)
            set_sources(&g, param->id, (uint64_t)1 << g.sources.count);
    }
    if (!g.sources.count)
        return g.gain;
    IR_EACH_IN_FUNCTION(inst, function) {
        if (inst->op == SpvOpFunctionCall)
            visit_call(&g, inst, callee_gain(c, ir_callee(inst)));
        else
            visit(&g, inst);
    }
    return g.gain;
}

bool constants_decide(const ir_module *m, const inline_gain *gain, const ir_inst *call)
{
    uint64_t constants = 0;
    for (uint32_t k = 0; k + 1 < call->count && k < MOST_PARAMETERS; k++)
        constants |= (uint64_t)opt_is_constant(m, call->ops[1 + k]) << k;
    VEC_EACH(i, &gain->deciding)
        if (!(gain->deciding.items[i] & ~constants))
            return true;
    return false;
}

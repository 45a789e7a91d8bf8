/* Makes constant the scopes, memory semantics and other operands that a shader must give as constants.
 * DXC's inline SPIR-V passes them in static variables and parameters.
 *
 * Leaves those whose values are not known, for the validator to name. */
#include "transform/pass.h"

#include "ir/operands.h"
#include "transform/constant_choices.h"

typedef struct {
    ir_inst *inst;
    uint32_t operand;
    const trace_node *node;
} site;

typedef VEC(site) site_vec;

/* The operand that must be constant though the grammar does not say so; or 0. */
static uint32_t unmarked_operand(const ir_module *m, const ir_inst *inst)
{
    switch (inst->op) {
    case SpvOpCooperativeMatrixLoadKHR:
        return 1;
    case SpvOpCooperativeMatrixStoreKHR:
    case SpvOpImageGather:
    case SpvOpImageSparseGather:
    case SpvOpGroupNonUniformQuadSwap:
        return 2;
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpGroupNonUniformQuadBroadcast:
        return m->version < SPIRV_VERSION(1, 5) ? 2 : 0;
    case SpvOpGroupNonUniformRotateKHR:
        return 3;
    default:
        if (ir_op_has(inst->op, IR_OP_SUBGROUP_ARITHMETIC))
            return ir_group_operation(inst) == SpvGroupOperationClusteredReduce ? 3 : 0;
        return ir_op_has(inst->op, IR_OP_READS_INTERSECTION);
    }
}

static bool may_need_constants(const ir_inst *inst)
{
    switch (ir_class(inst)) {
    case GRAMMAR_CLASS_ATOMIC:
    case GRAMMAR_CLASS_BARRIER:
    case GRAMMAR_CLASS_GROUP:
    case GRAMMAR_CLASS_IMAGE:
        return true;
    case GRAMMAR_CLASS_MEMORY:
        return inst->count > 2 && !ir_is_access_chain(inst);
    default:
        return inst->op == SpvOpReadClockKHR || inst->op == SpvOpCooperativeMatrixLoadKHR ||
               inst->op == SpvOpCooperativeMatrixStoreKHR || ir_op_has(inst->op, IR_OP_READS_INTERSECTION);
    }
}

static site_vec find_sites(tracer *t, const ir_inst_vec *insts)
{
    ir_module *m = t->m;
    uint32_t scope = grammar_kind_index(grammar_find_kind("IdScope"));
    uint32_t semantics = grammar_kind_index(grammar_find_kind("IdMemorySemantics"));
    site_vec sites = {0};
    VEC_EACH(i, insts) {
        ir_inst *inst = insts->items[i];
        uint16_t kinds[32];
        if (inst->count > COUNT_OF(kinds) || ir_classify_operands(m, inst->op, inst->ops, inst->count, kinds))
            continue;
        IR_EACH_ID_OPERAND(j, inst) {
            const ir_inst *def = ir_def(m, inst->ops[j]);
            if ((kinds[j] == scope || kinds[j] == semantics || (j && j == unmarked_operand(m, inst))) &&
                !ir_is_constant(def) && ir_op_of(m, def->type) == SpvOpTypeInt)
                VEC_PUSH(t->arena, &sites, (site){inst, j, trace_value(t, def->id, NULL, 0)});
        }
    }
    return sites;
}

/* The sites of one instruction. Each multiplies the copies that the earlier ones made. */
static void repair_instruction(const tracer *t, const site *sites, uint32_t count)
{
    uint64_t copies = 1;
    for (uint32_t i = 0; i < count; i++) {
        copies *= sites[i].node->values.count;
        if (sites[i].node->obstacle || !copies || copies > TRACE_MAX_VALUES)
            return;
    }
    ir_inst_vec insts = {0};
    VEC_PUSH(t->arena, &insts, sites->inst);
    for (uint32_t i = 0; i < count; i++) {
        ir_inst_vec all = {0};
        VEC_EACH(j, &insts) {
            ir_inst_vec made = use_constants(t, insts.items[j], sites[i].operand, sites[i].node);
            VEC_EACH(k, &made)
                VEC_PUSH(t->arena, &all, made.items[k]);
        }
        insts = all;
    }
    t->m->rewrites++;
}

static void repair_constant_operands(pass_context *c)
{
    ir_inst_vec insts = ir_find_insts(c->m, &c->arena, may_need_constants);
    if (!insts.count || ir_is_kernel(c->m))
        return;
    tracer t = {.m = c->m, .arena = &c->arena};
    site_vec sites = find_sites(&t, &insts);
    if (sites.count && !trace_solve(&t, sites.items[0].inst))
        return;
    for (uint32_t end = sites.count, first = end; end; end = first) {
        while (first && sites.items[first - 1].inst == sites.items[end - 1].inst)
            first--;
        repair_instruction(&t, sites.items + first, end - first);
    }
}

const pass pass_constant_operands = {
    {"constant-operands", NULL, "makes constant the scopes and other operands that must be"},
    .applies = has_logical_addressing,
    .run = repair_constant_operands,
};

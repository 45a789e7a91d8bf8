/* Replaces two kinds of value that the translators refuse in some places or all.
 *
 *   Before:  OpUndef %T                               After:  OpConstantNull %T
 *            OpCompositeConstructReplicateEXT %x              OpCompositeConstruct %x %x %x
 *
 * Leaves: a replicated composite whose length is specialized, or too long for one instruction. */
#include "analysis/type_facts.h"
#include "lower/webgpu/webgpu.h"

enum { MOST_COPIES = 65000 };

static bool spell_out(ir_module *m, ir_inst *inst)
{
    if (inst->op == SpvOpUndef && is_plain_type(m, inst->type)) {
        ir_replace(m, inst, ir_const_null(m, inst->type));
        return true;
    }
    uint32_t count = ir_is_replicate(inst) ? ir_member_count(m, inst->type) : 0;
    if (!count || count > MOST_COPIES)
        return false;
    ir_id *copies = ARENA_ARRAY(&m->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        copies[i] = ir_source(inst);
    SpvOp op = inst->op == SpvOpCompositeConstructReplicateEXT  ? SpvOpCompositeConstruct
               : inst->op == SpvOpConstantCompositeReplicateEXT ? SpvOpConstantComposite
                                                                : SpvOpSpecConstantComposite;
    ir_rewrite(m, inst, op, inst->type, copies, count);
    return true;
}

static void make_values_plain(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_SAFE(global, &m->sections[IR_GLOBALS])
        m->rewrites += spell_out(m, global);
    ir_rewrite_insts(m, spell_out);
}

static bool applies(const pass_context *c)
{
    return is_shader(c) &&
           (ir_may_hold(c->m, SpvOpUndef) || ir_has_capability(c->m, SpvCapabilityReplicatedCompositesEXT));
}

const pass pass_plain_values = {
    {"plain-values", NULL, "gives undefined values zero, and spells out replicated composites"},
    .selection = PASS_ON_REQUEST,
    .applies = applies,
    .run = make_values_plain,
};

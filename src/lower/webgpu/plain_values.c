/* Replaces the kinds of value that the translators refuse in some places or all.
 *
 *   Before:  OpUndef %T                               After:  OpConstantNull %T
 *            OpCompositeConstructReplicateEXT %x              OpCompositeConstruct %x %x %x
 *            OpConstantNull %half                             OpConstant %half 0
 *            OpCompositeConstruct %v4 %v2 %v2                 OpVectorShuffle %v2 %v2 0 1 0 1
 *
 * Leaves: a replicated composite whose length is specialized, or too long for one instruction. */
#include "analysis/type_facts.h"
#include "lower/webgpu/webgpu.h"

enum { MOST_COPIES = 65000 };

/* Tint has no null half, alone or in a struct. */
static ir_id zero_of(ir_module *m, ir_id type)
{
    const ir_inst *def = ir_def(m, type);
    if (def->op == SpvOpTypeFloat && ir_bit_width(def) == 16)
        return ir_const_bits(m, type, 0);
    if (def->op != SpvOpTypeStruct || !ir_has_capability(m, SpvCapabilityFloat16) ||
        count_scalars(m, type) > MOST_COPIES)
        return ir_const_null(m, type);
    ir_id *members = ARENA_ARRAY(&m->arena, ir_id, def->count);
    for (uint32_t i = 0; i < def->count; i++)
        members[i] = zero_of(m, def->ops[i]);
    return ir_intern(m, SpvOpConstantComposite, type, members, def->count);
}

static bool replace_with_zero(ir_module *m, ir_inst *inst)
{
    if ((inst->op == SpvOpConstantNull && !ir_has_capability(m, SpvCapabilityFloat16)) ||
        !is_plain_type(m, inst->type))
        return false;
    ir_id zero = zero_of(m, inst->type);
    bool differs = inst->op != ir_op_of(m, zero);
    if (differs)
        ir_replace(m, inst, zero);
    return differs;
}

/* Tint takes equal operands for one scalar that fills the vector. */
static bool is_doubled_pair(const ir_module *m, const ir_inst *inst)
{
    return inst->op == SpvOpCompositeConstruct && inst->count == 2 && inst->ops[0] == inst->ops[1] &&
           ir_component_count(m, inst->type) == 4;
}

static bool spell_out(ir_module *m, ir_inst *inst)
{
    if (inst->op == SpvOpUndef && !ir_first_use(m, inst->id)) { /* Its type may have no zero. */
        ir_remove(m, inst);
        return true;
    }
    if (inst->op == SpvOpUndef || inst->op == SpvOpConstantNull)
        return replace_with_zero(m, inst);
    if (is_doubled_pair(m, inst)) {
        ir_rewrite(m, inst, SpvOpVectorShuffle, inst->type, WORDS(inst->ops[0], inst->ops[0], 0, 1, 0, 1));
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

const pass pass_plain_values = {
    {"plain-values", NULL, "spells out undefined, null and replicated values"},
    .selection = PASS_ON_REQUEST,
    .applies = is_shader,
    .run = make_values_plain,
};

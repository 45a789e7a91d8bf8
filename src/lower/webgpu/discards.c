/* Leaves OpKill as the only way to discard a fragment.
 *
 *   Before:  demote;                 After:  demoted = true;
 *            buffer.x = dFdx(v);             d = dFdx(v);  if (!demoted) buffer.x = d;
 *                                            if (demoted) discard;      (where the entry point returns)
 *
 * A demoted invocation must go on for its neighbours' derivatives, which it does not after naga's OpKill.
 * OpTerminateInvocation becomes OpKill, and so does the OpUnreachable that some front ends put after a
 * demote. */
#include "analysis/entry_points.h"
#include "lower/webgpu/webgpu.h"

static bool writes_memory(const ir_module *m, const ir_inst *inst)
{
    if (inst->op == SpvOpStore || inst->op == SpvOpCopyMemory) {
        SpvStorageClass storage = ir_storage_at(m, ir_pointer(inst));
        return !ir_is_private_class(storage) && storage != SpvStorageClassOutput &&
               storage != SpvStorageClassWorkgroup;
    }
    return inst->op == SpvOpImageWrite || is_atomic_write(inst);
}

static void guard(ir_module *m, ir_inst *inst, ir_id demoted)
{
    ir_builder b = ir_before(m, inst);
    ir_choice choice;
    ir_id is_demoted = ir_load(&b, demoted);
    ir_begin_if(&b, &choice, IR_EMIT(&b, SpvOpLogicalNot, ir_type_bool(m), is_demoted));
    ir_id result = ir_emit(&b, (SpvOp)inst->op, inst->type, inst->ops, inst->count);
    ir_remake_images(m, b.block->insts.last, NULL);
    ir_end_arm(&b, &choice, result);
    if (!inst->id) {
        ir_end_choice(&b, &choice, 0);
        ir_remove(m, inst);
        return;
    }
    ir_end_arm(&b, &choice, ir_const_null(m, inst->type));
    ir_replace(m, inst, ir_end_choice(&b, &choice, inst->type));
}

static void kill_before(ir_module *m, ir_inst *last, ir_id demoted)
{
    ir_builder b = ir_before(m, last);
    ir_choice choice;
    ir_begin_if(&b, &choice, ir_load(&b, demoted));
    ir_block *arm = b.block;
    ir_end_arm(&b, &choice, 0);
    ir_end_choice(&b, &choice, 0);
    ir_rewrite(m, ir_terminator(arm), SpvOpKill, 0, NULL, 0);
}

static bool is_discard(const ir_inst *inst)
{
    return inst->op == SpvOpTerminateInvocation || inst->op == SpvOpDemoteToHelperInvocation;
}

static void guard_writes(pass_context *c, ir_id demoted)
{
    ir_module *m = c->m;
    ir_inst_vec writes = {0};
    IR_EACH_FUNCTION(function, m) {
        uint32_t before = writes.count;
        IR_EACH_IN_FUNCTION(inst, function)
            if (writes_memory(m, inst))
                VEC_PUSH(&c->arena, &writes, inst);
        if (writes.count > before &&
            !is_used_in_stage(m, &c->scratch, function->def->id, SpvExecutionModelFragment))
            writes.count = before;
    }
    while (writes.count)
        guard(m, VEC_POP(&writes), demoted);
}

static void lower_discards(pass_context *c)
{
    ir_module *m = c->m;
    ir_inst_vec found = ir_find_insts(m, &c->arena, is_discard);
    ir_id demoted = 0;
    VEC_EACH(i, &found) {
        ir_inst *inst = found.items[i];
        m->rewrites++;
        if (inst->op == SpvOpTerminateInvocation) {
            ir_rewrite(m, inst, SpvOpKill, 0, NULL, 0);
            continue;
        }
        if (ir_terminator(ir_block_of(inst))->op == SpvOpUnreachable)
            ir_rewrite(m, ir_terminator(ir_block_of(inst)), SpvOpKill, 0, NULL, 0);
        if (!demoted) {
            demoted = ir_add_global(m, SpvStorageClassPrivate, ir_type_bool(m));
            ir_append_operands(m, ir_def(m, demoted), WORDS(ir_const_bool(m, false)));
            ir_set_name(m, demoted, "demoted");
        }
        ir_rewrite(m, inst, SpvOpStore, 0, WORDS(demoted, ir_const_bool(m, true)));
    }
    ir_remove_extension(m, "SPV_KHR_terminate_invocation");
    if (!demoted)
        return;
    if (ir_may_hold(m, SpvOpIsHelperInvocationEXT))
        IR_EACH_IN_CODE(inst, m)
            if (inst->op == SpvOpIsHelperInvocationEXT)
                no_form(m, inst, "way to tell a helper invocation",
                        "keep a flag of your own where the shader demotes");
    ir_inst_vec entry_points = entry_points_using(m, &c->arena, demoted);
    guard_writes(c, demoted);
    VEC_EACH(i, &entry_points) {
        ir_inst_vec returns = returns_of(&c->scratch, function_of_entry_point(m, entry_points.items[i]));
        VEC_EACH(k, &returns)
            kill_before(m, returns.items[k], demoted);
    }
}

static bool applies(const pass_context *c)
{
    return ir_may_hold(c->m, SpvOpTerminateInvocation) || ir_may_hold(c->m, SpvOpDemoteToHelperInvocation);
}

const pass pass_discards = {
    {"discards", NULL, "turns terminate and demote into OpKill"},
    .selection = PASS_ON_REQUEST,
    .applies = applies,
    .run = lower_discards,
};

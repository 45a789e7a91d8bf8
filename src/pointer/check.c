#include "pointer/check.h"

#include "analysis/cfg.h"
#include "analysis/live_values.h"
#include "pointer/diagnose.h"
#include "pointer/forms.h"

static bool is_read_only(const flow *f, const access_path *s)
{
    if (s->storage != SpvStorageClassUniform)
        return s->storage == SpvStorageClassInput || s->storage == SpvStorageClassPushConstant ||
               s->storage == SpvStorageClassUniformConstant;
    ir_id block = ir_without_arrays(f->m, path_at(&f->paths, s->root)->target);
    return ir_find_decoration(f->m, block, SpvDecorationBlock);
}

bool access_is_possible(const flow *f, const ir_inst *inst, uint32_t i, path_id id)
{
    const access_path *s = path_at(&f->paths, id);
    bool writes = i == 0 && (inst->op == SpvOpStore || inst->op == SpvOpCopyMemory ||
                             (ir_class(inst) == GRAMMAR_CLASS_ATOMIC && inst->op != SpvOpAtomicLoad));
    return id != PATH_NULL && !(writes && is_read_only(f, s));
}

/* Whether the instruction uses what its pointers point to, and does not only hand them on. */
static bool is_access(const flow *f, const context *c, const ir_inst *inst)
{
    return !ir_op_has(inst->op, IR_OP_FORWARDS) && !ir_is_lifetime_marker(inst) &&
           ir_class(inst) != GRAMMAR_CLASS_COMPOSITE && !form_compares_pointers(inst) &&
           !ir_is_debug(f->m, inst) && !(form_derives(f->m, inst) && flow_find(c, inst->id));
}

typedef struct {
    const ir_inst *inst;
    uint32_t operand;
    bool is_read_only;
} suspect;

typedef struct {
    flow *f;
    map possible; /* The operands that can be used in some context. */
    VEC(suspect) suspects;
} checker;

static uint64_t operand_key(const ir_inst *inst, uint32_t i)
{
    return (uintptr_t)&inst->ops[i];
}

static void check_operand(checker *k, const context *c, const ir_inst *inst, uint32_t i)
{
    flow *f = k->f;
    word_span members = set_members(&f->paths, flow_value(f, c, inst->ops[i]).sets[0]);
    uint32_t count = 0;
    for (uint32_t j = 0; j < members.count; j++)
        count += access_is_possible(f, inst, i, members.words[j]);
    if (count)
        map_put(&f->round, &k->possible, operand_key(inst, i), 1);
    else if (c->is_called_by_live_code && cfg_is_reachable(c->function->cfg, ir_block_of(inst)))
        VEC_PUSH(&f->round, &k->suspects,
                 (suspect){inst, i, members.count && members.words[members.count - 1]});

    bool gives_pointer =
        inst->op != SpvOpLoad && (ir_is_pointer(f->m, inst->type) || ir_is_handle(f->m, inst->type));
    if (count > 1 && (gives_pointer || ir_op_has(inst->op, IR_OP_TERMINATOR))) {
        ir_error(f->m, DIAG_ILLEGAL, inst,
                 "this instruction cannot be given one of several objects, chosen at run time");
        diag_hint(f->m->diag, "branch on the choice, and use each object by name");
    }
}

static void check_context(checker *k, const context *c)
{
    const flow *f = k->f;
    IR_EACH_IN_FUNCTION(inst, c->function) {
        if (!is_access(f, c, inst))
            continue;
        IR_EACH_ID_OPERAND(i, inst)
            if (policy_is_leaf(f->policy, ir_type_of(f->m, inst->ops[i])) &&
                !(inst->op == SpvOpStore && i == IR_STORED_VALUE) &&
                ir_op_of(f->m, inst->ops[i]) != SpvOpFunction)
                check_operand(k, c, inst, i);
    }
}

bool check_accesses(flow *f)
{
    checker k = {.f = f};
    VEC_EACH(i, &f->live)
        check_context(&k, f->live.items[i]);
    /* A callee may be handed an unset pointer that it uses only for other callers; and a read that nothing
     * depends on is as good as absent. */
    live_values live = {0};
    VEC_EACH(i, &k.suspects) {
        suspect s = k.suspects.items[i];
        if (map_get(&k.possible, operand_key(s.inst, s.operand)))
            continue;
        if (!live.values.size)
            live = live_values_of(f->m, &f->round, false);
        if (s.inst->id && liveness_subject(f->m, s.inst) && !bitset_has(live.values, s.inst->id))
            continue;
        return diagnose(f->m, s.is_read_only ? FAULT_READ_ONLY : FAULT_NEVER_SET, s.inst,
                        s.inst->ops[s.operand]);
    }
    return !ir_failed(f->m);
}

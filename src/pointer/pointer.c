#include "pointer/pointer.h"

#include "pointer/check.h"
#include "pointer/choose_policy.h"
#include "pointer/prepare.h"
#include "pointer/rewriter.h"

/* A function that nothing calls need not have a legal form. Says whether there was any to delete. */
static bool remove_dead_illegal_functions(ir_module *m, const survey *s)
{
    uint64_t edits = m->edits;
    IR_EACH_FUNCTION(function, m)
        if (!bitset_has(s->live, function->def->id) && bitset_has(s->illegal, function->def->id))
            ir_remove_function(m, function);
    return m->edits != edits;
}

typedef enum { ATTEMPT_ENDED, ATTEMPT_MUST_RESTART } attempt_outcome;

/* The analysis must restart where it has changed the module. An error ends it too. */
static attempt_outcome attempt(pass_context *c, arena *a, const policy *p, uint64_t *work)
{
    ir_module *m = c->m;
    survey s = survey_module(p, a);
    flow f = {.m = m, .pass = c, .policy = p, .survey = &s, .arena = a, .work = *work};
    f.paths = path_table_make(p, a);
    f.round = arena_make(m->pool);
    attempt_outcome outcome = ATTEMPT_ENDED;
    if (!flow_analyze(&f)) {
        if (f.is_in_dead_code && m->diag->kind != DIAG_INTERNAL && remove_dead_illegal_functions(m, &s)) {
            diag_clear(m->diag);
            outcome = ATTEMPT_MUST_RESTART;
        }
    } else if (f.escaping.count) {
        VEC_EACH(i, &f.escaping)
            prepare_private(m, ir_def(m, f.escaping.items[i]));
        outcome = ATTEMPT_MUST_RESTART;
    } else if (check_accesses(&f)) {
        rewrite_contexts(&f);
    }
    *work = f.work;
    arena_release(&f.round);
    return outcome;
}

bool pointer_localize(pass_context *c, pointer_predicate *predicate)
{
    ir_module *m = c->m;
    if (ir_is_physical(m))
        return true;
    arena a = arena_make(m->pool);
    bool is_unmet;
    policy p = choose_policy(m, &a, c->settings, predicate, &is_unmet);
    if (is_unmet || (!predicate && survey_finds_illegal(&p))) {
        IR_EACH(inst, &m->sections[IR_GLOBALS])
            if (survey_is_spare_type(&p, inst))
                ir_mark_maybe_dead(m, inst->id);
        prepare_accesses(&p);
        if (!p.plain_handles)
            prepare_descriptor_arrays(m, &a);
        uint64_t work = 0;
        do {
            arena_reset(&a);
            ir_sort_globals(m);
            policy_count_leaves(&p, &a);
        } while (attempt(c, &a, &p, &work) == ATTEMPT_MUST_RESTART);
    }
    arena_release(&a);
    return !ir_failed(m);
}

static pointer_need descriptor_need(const ir_module *m, const ir_inst *inst)
{
    IR_EACH_ID_OPERAND(i, inst) {
        ir_id type = ir_type_of(m, inst->ops[i]);
        SpvStorageClass storage = ir_storage_of(m, type);
        bool is_descriptor = ir_is_handle(m, type) || storage == SpvStorageClassUniformConstant ||
                             storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer;
        if (is_descriptor && (ir_op_has(inst->op, IR_OP_FORWARDS) || inst->op == SpvOpStore) &&
            inst->op != SpvOpCopyObject && !(inst->op == SpvOpStore && i == IR_POINTER))
            return NEEDS_NAMED_DESCRIPTORS;
    }
    return NEEDS_NOTHING;
}

bool pointer_name_descriptors(pass_context *c)
{
    return pointer_localize(c, descriptor_need);
}

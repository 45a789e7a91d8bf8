/* Escape analysis: a local escapes if its address is returned, or stored where other functions see it. */
#include "pointer/flow.h"

#include "analysis/cfg.h"
#include "pointer/diagnose.h"

void flow_escape_root(flow *f, context *c, const ir_inst *inst, path_id id)
{
    const access_path *s = path_at(&f->paths, id);
    if (!s->is_local)
        return;
    if (s->parent) {
        flow_escape_root(f, c, inst, s->parent);
        flow_escape_root(f, c, inst, s->other);
    } else if (s->op == PATH_PASSED) {
        c->root_escapes[s->word] = true;
    } else if (ir_op_of(f->m, s->word) != SpvOpVariable) {
        diagnose_opaque(f->m, inst, s->word, "kept where other functions see it");
    } else if (call_graph_node(&f->survey->calls, c->function->def->id)->is_recursive) {
        diagnose(f->m, FAULT_RECURSION, inst, s->word);
    } else {
        VEC_PUSH(f->arena, &f->escaping, s->word);
    }
}

/* A result may point into what the caller passed, but nothing in memory may. */
static path_set escape(flow *f, context *c, const ir_inst *inst, path_set set, bool passed_may_stay)
{
    word_span members = set_members(&f->paths, set);
    f->found.count = 0;
    for (uint32_t i = 0; i < members.count; i++) {
        const access_path *s = path_at(&f->paths, members.words[i]);
        bool is_passed = path_at(&f->paths, s->root)->op != PATH_LOCAL &&
                         path_at(&f->paths, path_at(&f->paths, s->other)->root)->op != PATH_LOCAL;
        if (!s->is_local || (passed_may_stay && is_passed))
            VEC_PUSH(f->arena, &f->found, members.words[i]);
        else
            flow_escape_root(f, c, inst, members.words[i]);
    }
    f->work += members.count;
    return f->found.count == members.count ? set : set_from(&f->paths, &f->found);
}

path_set flow_escape(flow *f, context *c, const ir_inst *inst, path_set set)
{
    return escape(f, c, inst, set, false);
}

void flow_return(flow *f, context *c, const ir_inst *inst)
{
    c->can_return |= cfg_is_reachable(c->function->cfg, ir_block_of(inst));
    for (uint32_t i = 0; i < c->root_cells; i++)
        flow_grow(f, c, &c->on_return[i], flow_escape(f, c, inst, c->state[i]));
    ir_id type = c->function->def->type;
    uint32_t count = policy_leaves(f->policy, type);
    if (!count || inst->op != SpvOpReturnValue)
        return;
    fact value = flow_value(f, c, ir_returned_value(inst));
    if (value.count != count)
        diagnose_mismatch(f->m, inst, value.id);
    for (uint32_t i = 0; i < count && !ir_failed(f->m); i++)
        flow_grow(f, c, &c->result[i], escape(f, c, inst, value.sets[i], policy_is_leaf(f->policy, type)));
}

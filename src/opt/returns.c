/* Structured code can leave early only by a break. So the body goes into a switch with one case, or into a
 * loop that runs once where a switch of its own is in the way:
 *
 *   Before:  if (a) return x;                 After:  switch (0) { default:
 *            for (..) if (b) return y;                    if (a) { r = x; break; }
 *            return z;                                    for (..) if (b) { r = y; done = true; break; }
 *                                                         if (done) break;
 *                                                         r = z; }
 *                                                     return r; */
#include "opt/mend.h"
#include "opt/nesting.h"

typedef struct {
    optimizer *o;
    ir_function *function;
    const cfg *graph;
    const nesting *nest;
    ir_block *exit;
    ir_id result, done; /* Locals. */
    ir_block **checks;  /* By a loop header's index: its new merge block, which tests `done`. */
    ir_block_vec loops; /* Those that have one. */
} unifier;

/* Where a return within `loop`, which may be NULL, breaks to. */
static ir_block *way_out(unifier *u, ir_block *loop)
{
    ir_module *m = u->o->m;
    if (!loop || !u->o->is_structured)
        return u->exit;
    if (!u->checks[loop->index]) {
        u->checks[loop->index] =
            ir_add_block(m, u->function, ir_block_at(m, ir_merge_of(loop)->ops[0])->prev);
        VEC_PUSH(&u->o->scratch, &u->loops, loop);
    }
    return u->checks[loop->index];
}

static void break_instead(unifier *u, ir_block *block)
{
    ir_module *m = u->o->m;
    ir_inst *last = ir_terminator(block);
    ir_builder b = ir_before(m, last);
    ir_block *target = way_out(u, u->nest[block->index].loop);
    if (last->op == SpvOpReturnValue && u->result)
        ir_store(&b, u->result, last->ops[0]);
    if (target != u->exit) {
        u->done = u->done ? u->done : opt_add_local(u->o, u->function, ir_type_bool(m));
        ir_store(&b, u->done, ir_const_bool(m, true));
    }
    ir_rewrite(m, last, SpvOpBranch, 0, &target->id, 1);
}

/* So that the block's predecessors can change. */
static void demote_phis(unifier *u, ir_block *block)
{
    ir_module *m = u->o->m;
    ir_inst *body = ir_body_of(m, block);
    for (ir_inst *phi; (phi = ir_next_in_run(m, block->insts.first, SpvOpPhi));) {
        ir_id local = opt_add_local(u->o, u->function, phi->type);
        for (uint32_t i = 0; i + 1 < phi->count; i += 2) {
            ir_builder b = ir_before(m, ir_terminator(ir_block_at(m, phi->ops[i + 1])));
            ir_store(&b, local, phi->ops[i]);
        }
        ir_rewrite(m, phi, SpvOpLoad, phi->type, &local, 1);
        ir_move(m, phi, &block->insts, body);
        body = phi;
    }
}

static void add_check(unifier *u, ir_block *loop)
{
    ir_module *m = u->o->m;
    ir_inst *merge = ir_merge_of(loop);
    ir_block *after = ir_block_at(m, merge->ops[0]), *check = u->checks[loop->index];
    demote_phis(u, after);
    ir_inst_vec users = ir_users(m, &u->o->scratch, after->id);
    VEC_EACH(i, &users) {
        ir_inst *user = users.items[i];
        const ir_block *from = ir_block_of(user);
        bool is_break = ir_is_terminator(user->op) && from->index < u->graph->count &&
                        u->nest[from->index].loop != after && from != after;
        if (user == merge || is_break)
            opt_redirect(m, user, after->id, check->id);
    }
    ir_builder b = ir_at_end(m, check);
    ir_id is_done = ir_load(&b, u->done);
    IR_EMIT(&b, SpvOpBranchConditional, 0, is_done, way_out(u, u->nest[loop->index].loop)->id, after->id);
}

static void wrap_body(unifier *u, bool in_loop)
{
    ir_module *m = u->o->m;
    ir_block *entry = u->function->first;
    ir_inst *first = ir_body_of(m, entry);
    ir_block *body = ir_split_block(m, first);
    ir_builder b = ir_at_end(m, entry);
    if (u->o->has_debug_info)
        IR_EACH_SAFE(inst, &body->insts)
            if (ir_is_debug_op(m, inst, NonSemanticShaderDebugInfo100DebugFunctionDefinition))
                ir_move(m, inst, &entry->insts, NULL);
    if (u->done)
        ir_store(&b, u->done, ir_const_bool(m, false));
    if (!in_loop) {
        IR_EMIT(&b, SpvOpSelectionMerge, 0, u->exit->id, SpvSelectionControlMaskNone);
        IR_EMIT(&b, SpvOpSwitch, 0, ir_const_u32(m, 0), body->id);
        return;
    }
    ir_block *header = ir_add_block(m, u->function, entry),
             *never = ir_add_block(m, u->function, u->exit->prev);
    IR_EMIT(&b, SpvOpBranch, 0, header->id);
    b = ir_at_end(m, header);
    IR_EMIT(&b, SpvOpLoopMerge, 0, u->exit->id, never->id, SpvLoopControlMaskNone);
    IR_EMIT(&b, SpvOpBranch, 0, body->id);
    b = ir_at_end(m, never);
    IR_EMIT(&b, SpvOpBranch, 0, header->id);
}

static void add_exit(unifier *u)
{
    ir_module *m = u->o->m;
    ir_id type = u->function->def->type;
    u->exit = ir_add_block(m, u->function, NULL);
    ir_builder b = ir_at_end(m, u->exit);
    if (ir_op_of(m, type) == SpvOpTypeVoid) {
        ir_emit(&b, SpvOpReturn, 0, NULL, 0);
        return;
    }
    u->result = opt_add_local(u->o, u->function, type);
    IR_EMIT(&b, SpvOpReturnValue, 0, ir_load(&b, u->result));
}

void opt_unify_returns(optimizer *o, ir_function *function, bool unreachable_too)
{
    opt_begin_step(o);
    unifier u = {.o = o, .function = function, .graph = cfg_of(o->m, function)};
    u.nest = nesting_of(o, u.graph);
    ir_block_vec returns = {0};
    bool in_switch = false;
    IR_EACH_BLOCK(block, function) {
        const ir_inst *last = ir_terminator(block);
        if (ir_is_return(last) || (unreachable_too && last->op == SpvOpUnreachable)) {
            VEC_PUSH(&o->scratch, &returns, block);
            in_switch |= u.nest[block->index].in_switch;
        }
    }
    if (!returns.count || (returns.count == 1 && !u.nest[returns.items[0]->index].header &&
                           ir_terminator(returns.items[0])->op != SpvOpUnreachable))
        return;

    u.checks = ARENA_ARRAY(&o->scratch, ir_block *, u.graph->count);
    add_exit(&u);
    VEC_EACH(i, &returns)
        break_instead(&u, returns.items[i]);
    VEC_EACH(i, &u.loops)
        add_check(&u, u.loops.items[i]);
    if (o->is_structured)
        wrap_body(&u, in_switch);
    if (u.loops.count)
        opt_mend_uses(o, function);
}

/* Structured code can leave early only by a break. So the body goes into a switch with one case, and a return
 * breaks out of one loop or switch at a time, since WGSL has no way to leave a loop from inside a switch:
 *
 *   Before:  if (a) return x;                 After:  switch (0) { default:
 *            for (..) if (b) return y;                    if (a) { r = x; break; }
 *            return z;                                    for (..) if (b) { r = y; done = true; break; }
 *                                                         if (done) break;
 *                                                         r = z; }
 *                                                     return r; */
#include "analysis/nesting.h"
#include "opt/inline.h"
#include "transform/rematerialize.h"

typedef struct {
    pass_context *c;
    ir_function *function;
    const cfg *graph;
    const nesting *nest;
    ir_block *exit;
    ir_id result, done; /* Locals. */
    ir_block *
        *checks; /* By the index of a loop's or switch's header: its new merge block, which tests `done`. */
    ir_block_vec headers; /* Those that have one. */
} unifier;

/* Where a return in the block breaks to. */
static ir_block *way_out(unifier *u, const ir_block *block)
{
    ir_module *m = u->c->m;
    ir_block *header = u->nest[block->index].breakable;
    if (!header || !u->c->is_structured)
        return u->exit;
    if (!u->checks[header->index]) {
        u->checks[header->index] =
            ir_add_block(m, u->function, ir_block_at(m, ir_merge_label(ir_merge_of(header)))->prev);
        VEC_PUSH(&u->c->scratch, &u->headers, header);
    }
    return u->checks[header->index];
}

static void break_instead(unifier *u, ir_block *block)
{
    ir_module *m = u->c->m;
    ir_inst *last = ir_terminator(block);
    ir_builder b = ir_before(m, last);
    ir_block *target = way_out(u, block);
    if (last->op == SpvOpReturnValue && u->result)
        ir_store(&b, u->result, ir_returned_value(last));
    if (target != u->exit) {
        u->done = u->done ? u->done : add_local(u->c->m, u->function, ir_type_bool(m));
        ir_store(&b, u->done, ir_const_bool(m, true));
    }
    ir_rewrite(m, last, SpvOpBranch, 0, &target->id, 1);
}

/* So that the block's predecessors can change. */
static void demote_phis(unifier *u, ir_block *block)
{
    ir_module *m = u->c->m;
    ir_inst *body = ir_body_of(m, block);
    for (ir_inst *phi; (phi = ir_next_in_run(m, block->insts.first, SpvOpPhi));) {
        ir_id local = add_local(u->c->m, u->function, phi->type);
        ir_copy_precision(m, phi->id, local);
        for (uint32_t i = 0; i + 1 < phi->count; i += 2) {
            ir_builder b = ir_before(m, ir_terminator(ir_block_at(m, phi->ops[i + 1])));
            ir_store(&b, local, phi->ops[i]);
        }
        ir_rewrite(m, phi, SpvOpLoad, phi->type, &local, 1);
        ir_move(m, phi, &block->insts, body);
        body = phi;
    }
}

static void add_check(unifier *u, ir_block *header)
{
    ir_module *m = u->c->m;
    ir_inst *merge = ir_merge_of(header);
    ir_block *after = ir_block_at(m, ir_merge_label(merge)), *check = u->checks[header->index];
    demote_phis(u, after);
    ir_inst_vec users = ir_users(m, &u->c->scratch, after->id);
    VEC_EACH(i, &users) {
        ir_inst *user = users.items[i];
        const ir_block *from = ir_block_of(user);
        bool is_break = ir_op_has(user->op, IR_OP_TERMINATOR) && from->index < u->graph->count &&
                        u->nest[from->index].loop != after && from != after;
        if (user == merge || is_break)
            ir_replace_operand(m, user, after->id, check->id);
    }
    ir_builder b = ir_at_end(m, check);
    ir_id is_done = ir_load(&b, u->done);
    IR_EMIT(&b, SpvOpBranchConditional, 0, is_done, way_out(u, header)->id, after->id);
}

static void wrap_body(unifier *u)
{
    ir_module *m = u->c->m;
    ir_block *entry = u->function->first;
    ir_inst *first = ir_body_of(m, entry);
    ir_block *body = ir_split_block(m, first);
    ir_builder b = ir_at_end(m, entry);
    if (u->c->has_debug_info)
        IR_EACH_SAFE(inst, &body->insts)
            if (ir_is_debug_op(m, inst, DEBUG_OP(FunctionDefinition)))
                ir_move(m, inst, &entry->insts, NULL);
    if (u->done)
        ir_store(&b, u->done, ir_const_bool(m, false));
    IR_EMIT(&b, SpvOpSelectionMerge, 0, u->exit->id, SpvSelectionControlMaskNone);
    IR_EMIT(&b, SpvOpSwitch, 0, ir_const_u32(m, 0), body->id);
}

static void add_exit(unifier *u)
{
    ir_module *m = u->c->m;
    ir_id type = u->function->def->type;
    u->exit = ir_add_block(m, u->function, NULL);
    ir_builder b = ir_at_end(m, u->exit);
    if (ir_op_of(m, type) == SpvOpTypeVoid) {
        ir_emit(&b, SpvOpReturn, 0, NULL, 0);
        return;
    }
    u->result = add_local(u->c->m, u->function, type);
    ir_copy_precision(m, u->function->def->id, u->result);
    IR_EMIT(&b, SpvOpReturnValue, 0, ir_load(&b, u->result));
}

void opt_unify_returns(pass_context *c, ir_function *function, bool unreachable_too)
{
    pass_clear_scratch(c);
    unifier u = {.c = c, .function = function, .graph = cfg_of(c->m, function)};
    u.nest = nesting_of(c->m, &c->scratch, u.graph);
    ir_block_vec returns = {0};

    IR_EACH_BLOCK(block, function) {
        const ir_inst *last = ir_terminator(block);
        if (ir_is_return(last) || (unreachable_too && last->op == SpvOpUnreachable))
            VEC_PUSH(&c->scratch, &returns, block);
    }
    if (!returns.count || (returns.count == 1 && !u.nest[returns.items[0]->index].header &&
                           ir_terminator(returns.items[0])->op != SpvOpUnreachable))
        return;

    u.checks = ARENA_ARRAY(&c->scratch, ir_block *, u.graph->count);
    add_exit(&u);
    VEC_EACH(i, &returns)
        break_instead(&u, returns.items[i]);
    VEC_EACH(i, &u.headers)
        add_check(&u, u.headers.items[i]);
    if (c->is_structured)
        wrap_body(&u);
    if (u.headers.count)
        rematerialize_uses(c, function);
}

static void merge_returns(pass_context *c, ir_function *function)
{
    opt_unify_returns(c, function, false);
}

const pass pass_merge_returns = {
    {"merge-returns", NULL, "leaves each function with one return"},
    .selection = PASS_ON_REQUEST,
    .run_on_function = merge_returns,
    .phases = PHASE_BODY,
    .needs_branches = true,
};

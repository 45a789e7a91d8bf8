/* Avoids the forms that the other steps may have made, and that are valid but that a translator cannot take.
 */
#include "analysis/cfg.h"
#include "opt/mend.h"
#include "opt/steps.h"
#include "transform/lifetime_stops.h"
#include "transform/parallel_edges.h"
#include "transform/phi_order.h"

/* SPIRV-Cross leaves out a return of OpUndef, and GLSL refuses a function that has none left. */
static void define_returned_value(optimizer *o, ir_inst *last)
{
    ir_id type = ir_type_of(o->m, last->ops[0]);
    if (ir_op_of(o->m, last->ops[0]) == SpvOpUndef && opt_is_plain_type(o, type) &&
        !ir_is_pointer(o->m, type))
        ir_set_operand(o->m, last, 0, ir_const_null(o->m, type));
}

static bool is_used_only_in(const ir_module *m, ir_id id, const ir_block *block)
{
    IR_EACH_USE(use, m, id)
        if (ir_block_of(use->user) != block || use->user->op == SpvOpPhi)
            return false;
    return true;
}

/* Tint keeps a value that crosses blocks in a variable, and gives a switch on any variable signed cases. */
static void make_selector_signed(ir_module *m, ir_inst *branch)
{
    const ir_inst *selector = ir_def(m, branch->ops[0]);
    bool is_signed = ir_word(ir_def(m, selector->type), 1);
    if (is_signed || ir_width(m, selector->type) != 32 || branch->count == 2 || !ir_block_of(selector) ||
        (selector->op != SpvOpPhi && is_used_only_in(m, selector->id, ir_block_of(selector))))
        return;
    ir_builder b = ir_before(m, branch);
    ir_set_operand(m, branch, 0, IR_EMIT(&b, SpvOpBitcast, ir_type_int(m, 32, true), selector->id));
}

/* Tint cannot take an access chain that an atomic shares with another instruction, or finds in another block.
 */
static void repeat_chain(optimizer *o, ir_inst *atomic)
{
    ir_module *m = o->m;
    const ir_inst *chain = ir_def(m, atomic->ops[0]);
    if (!ir_is_access_chain(chain) || (chain->list == atomic->list && opt_has_one_user(o, chain->id)))
        return;
    ir_id copy = ir_insert_copy(m, atomic->list, atomic, chain, ir_new_id(m), NULL)->id;
    ir_copy_decorations(m, chain->id, copy);
    ir_set_operand(m, atomic, 0, copy);
}

/* A case that does not dominate `merge`. NULL if there is none. */
static ir_block *case_beside(const cfg *graph, const ir_block *header, const ir_block *merge)
{
    const cfg_node *node = cfg_node_of(graph, header);
    for (uint32_t i = 0; i < node->succ_count; i++)
        if (!ir_is_loop_header(node->succs[i]) && cfg_dominates(graph, header, node->succs[i]) &&
            !cfg_dominates(graph, node->succs[i], merge))
            return node->succs[i];
    return NULL;
}

/* SPIRV-Cross declares a value in the block that dominates its uses. Where all breaks of a switch come from
 * one of its cases, that block is in the case, and the value is out of scope after the switch. So another
 * case gets a break that is never taken. */
static void add_false_breaks(optimizer *o, ir_function *function)
{
    ir_module *m = o->m;
    const cfg *graph = cfg_of(m, function);
    ir_block_vec cases = {0}, merges = {0};
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        const ir_block *header = graph->nodes[i].block;
        if (ir_terminator(header)->op != SpvOpSwitch || !ir_merge_of(header))
            continue;
        ir_block *merge = ir_block_at(m, ir_merge_of(header)->ops[0]);
        const cfg_node *after = cfg_node_of(graph, merge);
        bool is_under_a_case = after->pred_count > 1 && after->idom && after->idom != header;
        ir_block *other = is_under_a_case ? case_beside(graph, header, merge) : NULL;
        if (other) {
            VEC_PUSH(&o->scratch, &cases, other);
            VEC_PUSH(&o->scratch, &merges, merge);
        }
    }
    VEC_EACH(i, &cases) {
        ir_block *rest = ir_split_block(m, ir_body_of(m, cases.items[i]));
        ir_builder b = ir_at_end(m, cases.items[i]);
        IR_EMIT(&b, SpvOpBranchConditional, 0, ir_const_bool(m, false), merges.items[i]->id, rest->id);
        IR_EACH_PHI(phi, m, merges.items[i])
            ir_append_operands(m, phi, WORDS(ir_undef(m, phi->type), b.block->id));
    }
    if (cases.count)
        rematerialize_uses(o, function);
}

void opt_avoid_translator_faults(optimizer *o, ir_function *function)
{
    opt_begin_step(o);
    IR_EACH_BLOCK(block, function) {
        ir_inst *last = ir_terminator(block);
        if (last->op == SpvOpReturnValue && o->is_structured)
            define_returned_value(o, last);
        else if (last->op == SpvOpSwitch && !o->is_structured)
            merge_parallel_edges(o->m, &o->scratch, block);
        else if (last->op == SpvOpSwitch)
            make_selector_signed(o->m, last);
        IR_EACH(inst, &block->insts)
            if (o->is_structured && ir_class(inst) == GRAMMAR_CLASS_ATOMIC)
                repeat_chain(o, inst);
    }
    if (o->is_structured && ir_may_hold(o->m, SpvOpSwitch))
        add_false_breaks(o, function);
    order_loop_phis(o->m, function);
    separate_lifetime_stops(o->m, function);
}

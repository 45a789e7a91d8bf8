/* Avoids the forms that the other steps may have made, and that are valid but that a translator or a driver
 * cannot take. */
#include "analysis/nesting.h"
#include "opt/context.h"
#include "opt/continue_forms.h"
#include "opt/forwarded_values.h"
#include "opt/loop_loads.h"
#include "opt/physical_forms.h"
#include "opt/ray_queries.h"
#include "transform/casts.h"
#include "transform/mixed_precision.h"
#include "transform/rematerialize.h"
#include "transform/translators.h"

/* SPIRV-Cross leaves out a return of OpUndef, and GLSL refuses a function that has none left. */
static void define_returned_value(pass_context *c, ir_inst *last)
{
    ir_id type = ir_type_of(c->m, ir_returned_value(last));
    if (ir_op_of(c->m, ir_returned_value(last)) == SpvOpUndef && is_plain_type(c->m, type) &&
        !ir_is_pointer(c->m, type))
        ir_set_operand(c->m, last, IR_RETURNED_VALUE, ir_const_null(c->m, type));
}

static void make_castable(ir_module *m, ir_inst *cast)
{
    ir_builder b = ir_before(m, cast);
    if (is_cast_in_steps(m, ir_type_of(m, ir_source(cast)), cast->type)) {
        ir_supersede(m, cast, cast_bits(&b, cast->type, ir_source(cast)));
        return;
    }
    ir_id value = as_castable(&b, ir_source(cast));
    if (value != ir_source(cast))
        ir_set_operand(m, cast, IR_SOURCE, value);
}

static bool is_used_only_in(const ir_module *m, ir_id id, const ir_block *block)
{
    IR_EACH_USE(use, m, id)
        if (ir_block_of(use->user) != block || use->user->op == SpvOpPhi)
            return false;
    return true;
}

static bool has_case_with_phi(const ir_module *m, const ir_inst *branch)
{
    ir_id merge = ir_merge_of(ir_block_of(branch)) ? ir_merge_label(branch->prev) : 0;
    IR_EACH_ID_OPERAND(i, branch) {
        const ir_block *target =
            i == IR_SELECTOR || branch->ops[i] == merge ? NULL : ir_block_at(m, branch->ops[i]);
        if (target && ir_next_in_run(m, target->insts.first, SpvOpPhi))
            return true;
    }
    return false;
}

/* Tint keeps a value that crosses blocks in a variable, and gives a switch on any variable signed cases.
 * SPIRV-Cross sets the phis of a case that is fallen into after comparing the selector with a signed number,
 * which GLSL ES refuses for an unsigned one. */
static void make_selector_signed(ir_module *m, ir_inst *branch)
{
    const ir_inst *selector = ir_def(m, ir_selector(branch));
    bool is_signed = ir_word(ir_def(m, selector->type), IR_SIGNEDNESS);

    if (is_signed || ir_width(m, selector->type) != 32 || branch->count == 2 || !ir_block_of(selector) ||
        (!has_case_with_phi(m, branch) && selector->op != SpvOpPhi &&
         is_used_only_in(m, selector->id, ir_block_of(selector))))
        return;
    ir_builder b = ir_before(m, branch);
    ir_set_operand(m, branch, IR_SELECTOR, IR_EMIT(&b, SpvOpBitcast, ir_type_int(m, 32, true), selector->id));
}

/* Tint cannot take an access chain that an atomic shares with another instruction, or finds in another block.
 */
static void repeat_chain(pass_context *c, ir_inst *atomic)
{
    ir_module *m = c->m;
    const ir_inst *chain = ir_def(m, ir_pointer(atomic));
    if (!ir_is_access_chain(chain) || (chain->list == atomic->list && opt_has_one_user(c, chain->id)))
        return;
    ir_id copy = ir_insert_copy(m, atomic->list, atomic, chain, ir_new_id(m), NULL)->id;
    ir_copy_decorations(m, chain->id, copy);
    ir_set_operand(m, atomic, IR_POINTER, copy);
}

/* An arm or a case that does not dominate `merge`. NULL if there is none. */
static ir_block *arm_beside(const cfg *graph, const nesting *nest, const ir_block *header,
                            const ir_block *merge)
{
    const cfg_node *node = cfg_node_of(graph, header);
    for (uint32_t i = 0; i < node->succ_count; i++)
        if (!ir_is_loop_header(node->succs[i]) && nest[node->succs[i]->index].header == header &&
            !cfg_dominates(graph, node->succs[i], merge))
            return node->succs[i];
    return NULL;
}

/* SPIRV-Cross declares a value in the block that dominates its uses. Where several ways out of a selection
 * all come from one arm or case, that block is in the arm, and the value is out of scope after the selection.
 * So another arm gets a way out that is never taken. */
static void add_false_breaks(pass_context *c, ir_function *function)
{
    ir_module *m = c->m;
    const cfg *graph = cfg_of(m, function);
    const nesting *nest = nesting_of(m, &c->scratch, graph);
    ir_block_vec arms = {0}, merges = {0};
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        const ir_block *header = graph->nodes[i].block;
        if (!ir_merge_of(header) || ir_is_loop_header(header))
            continue;
        ir_block *merge = ir_block_at(m, ir_merge_label(ir_merge_of(header)));
        const cfg_node *after = cfg_node_of(graph, merge);
        bool is_under_one_arm = after->pred_count > 1 && after->idom && after->idom != header;
        ir_block *other = is_under_one_arm ? arm_beside(graph, nest, header, merge) : NULL;
        if (other) {
            VEC_PUSH(&c->scratch, &arms, other);
            VEC_PUSH(&c->scratch, &merges, merge);
        }
    }
    VEC_EACH(i, &arms) {
        ir_block *rest = ir_split_block(m, ir_body_of(m, arms.items[i]));
        ir_builder b = ir_at_end(m, arms.items[i]);
        IR_EMIT(&b, SpvOpBranchConditional, 0, ir_const_bool(m, false), merges.items[i]->id, rest->id);
        IR_EACH_PHI(phi, m, merges.items[i])
            ir_append_operands(m, phi, WORDS(ir_undef(m, phi->type), b.block->id));
    }
    if (arms.count)
        rematerialize_uses(c, function);
}

static void avoid_translator_faults(pass_context *c, ir_function *function)
{
    bool has_physical_pointers = ir_has_capability(c->m, SpvCapabilityPhysicalStorageBufferAddresses);
    IR_EACH_BLOCK(block, function) {
        ir_inst *last = ir_terminator(block);
        if (last->op == SpvOpReturnValue && c->is_structured)
            define_returned_value(c, last);
        else if (last->op == SpvOpSwitch && !c->is_structured)
            merge_parallel_edges(c->m, &c->scratch, block);
        else if (last->op == SpvOpSwitch)
            make_selector_signed(c->m, last);
        IR_EACH_SAFE(inst, &block->insts) {
            if (has_physical_pointers)
                load_undefined_pointers(c->m, inst);
            if (has_physical_pointers && ir_is_ptr_access_chain(inst))
                name_subscripted_base(c->m, inst);
            if (inst->op == SpvOpBitcast || inst->op == SpvOpConvertPtrToU)
                make_castable(c->m, inst);
            else if (c->is_structured && ir_class(inst) == GRAMMAR_CLASS_ATOMIC)
                repeat_chain(c, inst);
        }
    }
    if (c->is_structured && ir_may_be_decorated(c->m, SpvDecorationRelaxedPrecision))
        separate_precisions(c, function);
    if (c->is_structured && ir_may_hold(c->m, SpvOpSelectionMerge))
        add_false_breaks(c, function);
    if (c->is_structured && ir_may_hold(c->m, SpvOpLoopMerge)) {
        const cfg *graph = cfg_of(c->m, function);
        const nesting *nest = nesting_of(c->m, &c->scratch, graph);
        copy_loads_into_loops(c, function, nest);
        mend_continues(c, function, graph, nest);
    }
    if (c->is_structured)
        copy_forwarded_values(c, function);
    if (has_physical_pointers)
        keep_physical_pointers_in_scope(c, function);
    if (ir_may_hold(c->m, SpvOpTypeRayQueryKHR))
        keep_ray_queries_in_scope(c, function);
    order_loop_phis(c->m, function);
    separate_lifetime_stops(c->m, function);
}

const pass pass_translator_forms = {
    {"translator-forms", NULL, "avoids valid forms that a translator or a driver misreads"},
    .selection = PASS_WITH_ANY,
    .run_on_function = avoid_translator_faults,
    .phases = PHASE_FINISH,
};

/* Where the parts of a value come from. */
#include "analysis/value_sets/graph.h"

#include "analysis/cfg.h"

static bool is_scalar(const ir_module *m, ir_id type)
{
    SpvOp op = ir_op_of(m, type);
    return op == SpvOpTypeInt || op == SpvOpTypeFloat || op == SpvOpTypeBool;
}

void trace_explain_members(tracer *t, trace_node *node, trace_question question)
{
    uint32_t count = ir_member_count(t->m, node->type);
    if (!count || count > 4) {
        node->obstacle = ir_def(t->m, question.part.id);
        return;
    }
    node->kind = TRACE_COMPOSE;
    word_span path = question.part.path;
    for (uint32_t i = 0; i < count; i++) {
        question.part.path = trace_join(t, path, (word_span){&i, 1});
        trace_add_child(t, node, trace_ask(t, question, ir_member_type(t->m, node->type, i)));
    }
}

static void explain_zero(tracer *t, trace_node *node, trace_question question)
{
    if (is_scalar(t->m, node->type))
        trace_explain_scalar(t, node, (trace_scalar){0});
    else
        trace_explain_members(t, node, question);
}

void trace_explain_unset(tracer *t, trace_node *node, trace_question question)
{
    if (!t->seeks_inputs)
        explain_zero(t, node, question);
}

void trace_explain_callers(tracer *t, trace_node *node, const ir_function *function)
{
    node->kind = TRACE_CALLERS;
    node->inst = function->def;
    if (ir_is_linked(t->m, function->def->id))
        node->obstacle = function->def;
    IR_EACH_USE(use, t->m, function->def->id)
        if (use->user->op == SpvOpFunctionCall)
            VEC_PUSH(t->arena, &node->calls, use->user);
}

/* ---- A loop counter has few values only because of the loop's test. */

trace_node *trace_on_edge(tracer *t, trace_node *node, trace_part value, const ir_block *from, ir_id to)
{
    const ir_inst *branch = ir_terminator(from);
    if (branch->op != SpvOpBranchConditional || ir_if_true(branch) == ir_if_false(branch))
        return node;
    const ir_inst *test = ir_def(t->m, ir_condition(branch));
    if (!ir_op_has(test->op, IR_OP_COMPARISON) || (ir_left(test) != value.id && ir_right(test) != value.id))
        return node;
    trace_node *guard = trace_new_node(t, TRACE_GUARD, node->type, test);
    guard->is_swapped = ir_left(test) != value.id;
    guard->outcome = ir_if_true(branch) == to;
    trace_add_child(t, guard, node);
    ir_id other = test->ops[!guard->is_swapped];
    trace_add_child(t, guard, trace_ask_value(t, other, value.context, (word_span){0}, node->type));
    return guard;
}

static trace_node *behind_branch(tracer *t, trace_node *node, trace_part value, const ir_inst *branch,
                                 const ir_block *block)
{
    const cfg *graph = cfg_of(t->m, block->function);
    for (uint32_t i = 1; i <= 2; i++) {
        const ir_block *target = ir_block_at(t->m, branch->ops[i]);
        uint32_t entries = 0;
        const cfg_node *at = cfg_node_of(graph, target);
        for (uint32_t j = 0; j < at->pred_count; j++)
            entries += !cfg_dominates(graph, target, at->preds[j]);
        if (entries == 1 && cfg_dominates(graph, target, block) &&
            !cfg_dominates(graph, target, ir_block_of(branch)))
            return trace_on_edge(t, node, value, ir_block_of(branch), target->id);
    }
    return node;
}

/* The value as `block` sees it, behind the tests on the way there. */
static trace_node *seen_from(tracer *t, const ir_block *block, trace_part value, ir_id type)
{
    trace_node *node = trace_ask_value(t, value.id, value.context, value.path, type);
    const ir_inst *def = ir_def(t->m, value.id);
    if (!block || !ir_function_of(def) || !is_scalar(t->m, def->type))
        return node;
    IR_EACH_USE(use, t->m, value.id) {
        t->steps++;
        if (ir_op_has(use->user->op, IR_OP_COMPARISON))
            IR_EACH_USE(test, t->m, use->user->id)
                if (test->user->op == SpvOpBranchConditional)
                    node = behind_branch(t, node, value, test->user, block);
    }
    return node;
}

/* ---- Instructions. `part` is the part of `inst`'s result that the node stands for. */

static void add_operand(tracer *t, trace_node *node, const ir_inst *inst, uint32_t i, trace_part part)
{
    part.id = inst->ops[i];
    trace_add_child(t, node, seen_from(t, ir_block_of(inst), part, node->type));
}

static void add_component(tracer *t, trace_node *node, const ir_inst *inst, uint32_t i, trace_part part,
                          uint32_t component)
{
    part.path = (word_span){&component, !is_scalar(t->m, ir_type_of(t->m, inst->ops[i]))};
    add_operand(t, node, inst, i, part);
}

/* One component of the vectors and scalars ops[0] to ops[count - 1], laid end to end. */
static void add_from_row(tracer *t, trace_node *node, const ir_inst *inst, uint32_t count, trace_part part,
                         uint32_t component)
{
    for (uint32_t i = 0; i < count; i++) {
        ir_id type = ir_type_of(t->m, inst->ops[i]);
        uint32_t size = is_scalar(t->m, type) ? 1 : ir_member_count(t->m, type);
        if (component < size) {
            add_component(t, node, inst, i, part, component);
            return;
        }
        component -= size;
    }
    trace_explain_unset(t, node, (trace_question){.part = part});
}

static void explain_built(tracer *t, trace_node *node, const ir_inst *inst, trace_part part)
{
    if (!part.path.count) {
        trace_explain_members(t, node, (trace_question){.part = part});
        return;
    }
    uint32_t first = part.path.words[0];
    bool is_replicated = ir_is_replicate(inst);
    if (inst->op == SpvOpVectorShuffle) {
        add_from_row(t, node, inst, 2, part, ir_word(inst, 2 + first));
    } else if (ir_op_of(t->m, inst->type) == SpvOpTypeVector && !is_replicated) {
        add_from_row(t, node, inst, inst->count, part, first);
    } else if (is_replicated || first < inst->count) {
        part.path = trace_rest(part.path, 1);
        add_operand(t, node, inst, is_replicated ? 0 : first, part);
    }
}

static void explain_insert(tracer *t, trace_node *node, const ir_inst *inst, trace_part part)
{
    uint32_t depth = inst->count - 2U, same = 0;
    while (same < depth && same < part.path.count && part.path.words[same] == inst->ops[2 + same])
        same++;
    if (same == depth) {
        part.path = trace_rest(part.path, depth);
        add_operand(t, node, inst, 0, part);
    } else if (same == part.path.count) {
        trace_explain_members(t, node, (trace_question){.part = part});
    } else {
        add_operand(t, node, inst, 1, part);
    }
}

void trace_begin_pick(tracer *t, trace_node *node, const ir_inst *inst, ir_id selector, uint32_t context)
{
    node->kind = TRACE_PICK;
    node->inst = inst;
    node->selector = context ? 0 : selector;
    trace_part index = {.id = selector, .context = context};
    trace_add_child(t, node, seen_from(t, ir_block_of(inst), index, ir_type_of(t->m, selector)));
}

static void explain_select(tracer *t, trace_node *node, const ir_inst *inst, trace_part part)
{
    if (is_scalar(t->m, ir_type_of(t->m, ir_condition(inst)))) {
        trace_begin_pick(t, node, inst, ir_condition(inst), part.context);
    } else if (!part.path.count) {
        trace_explain_members(t, node, (trace_question){.part = part});
        return;
    }
    add_operand(t, node, inst, 2, part);
    add_operand(t, node, inst, 1, part);
}

static void explain_phi(tracer *t, trace_node *node, const ir_inst *phi, trace_part part)
{
    node->inst = phi;
    const cfg *graph = cfg_of(t->m, ir_function_of(phi));
    for (uint32_t i = 0; i + 1 < phi->count; i += 2) {
        const ir_block *from = ir_block_at(t->m, phi->ops[i + 1]);
        part.id = phi->ops[i];
        if (cfg_is_reachable(graph, from)) {
            trace_node *incoming = seen_from(t, from, part, node->type);
            trace_add_child(t, node, trace_on_edge(t, incoming, part, from, ir_block_of(phi)->id));
        }
    }
}

static void explain_parameter(tracer *t, trace_node *node, const ir_inst *parameter, trace_part part)
{
    trace_frame frame = {0};
    if (part.context) {
        frame = t->frames.items[part.context - 1];
        VEC_PUSH(t->arena, &node->calls, frame.call);
    } else {
        trace_explain_callers(t, node, ir_function_of(parameter));
    }
    VEC_EACH(i, &node->calls) {
        const ir_inst *call = node->calls.items[i];
        trace_part argument = {call->ops[ir_argument_index(parameter)], frame.parent, part.path};
        trace_add_child(t, node, seen_from(t, ir_block_of(call), argument, node->type));
    }
}

static void explain_call(tracer *t, trace_node *node, ir_inst *call, trace_part part)
{
    const ir_function *callee = ir_function_at(t->m, ir_callee(call));
    if (!callee->first)
        node->obstacle = call;
    part.context = trace_enter(t, call, part.context);
    IR_EACH_BLOCK(block, callee) {
        t->steps++;
        if (ir_terminator(block)->op == SpvOpReturnValue)
            add_operand(t, node, ir_terminator(block), 0, part);
    }
}

static bool works_by_component(const ir_module *m, const ir_inst *inst, uint32_t first)
{
    grammar_class class = ir_class(inst);
    bool is_arithmetic = class == GRAMMAR_CLASS_ARITHMETIC || class == GRAMMAR_CLASS_BIT ||
                         class == GRAMMAR_CLASS_CONVERSION || class == GRAMMAR_CLASS_RELATIONAL ||
                         ir_ext_set_of(m, inst) == IR_SET_GLSL;
    if (!is_arithmetic || inst->count <= first || inst->count > first + 3)
        return false;
    for (uint32_t i = first; i < inst->count; i++) {
        ir_id type = ir_is_id(inst, i) ? ir_type_of(m, inst->ops[i]) : 0;
        if (!is_scalar(m, ir_scalar_type(m, type)) ||
            ir_member_count(m, type) != ir_member_count(m, inst->type))
            return false;
    }
    return is_scalar(m, ir_scalar_type(m, inst->type));
}

static void explain_arithmetic(tracer *t, trace_node *node, const ir_inst *inst, trace_part part)
{
    uint32_t first = inst->op == SpvOpExtInst ? 2 : 0;
    if (!works_by_component(t->m, inst, first)) {
        node->obstacle = inst;
        return;
    }
    node->kind = TRACE_COMPUTE;
    node->inst = inst;
    for (uint32_t i = first; i < inst->count; i++) {
        ir_id type = ir_type_of(t->m, inst->ops[i]);
        part.id = inst->ops[i];
        type = part.path.count ? ir_scalar_type(t->m, type) : type;
        trace_add_child(t, node, seen_from(t, ir_block_of(inst), part, type));
    }
}

static void explain_other(tracer *t, trace_node *node, const ir_inst *inst, trace_part part)
{
    uint32_t bits;
    if (ir_const_u32_value(t->m, inst->id, &bits))
        trace_explain_scalar(t, node, (trace_scalar){0, bits});
    else if (inst->op == SpvOpConstantNull)
        explain_zero(t, node, (trace_question){.part = part});
    else if (inst->op == SpvOpUndef)
        trace_explain_unset(t, node, (trace_question){.part = part});
    else if (ir_is_constant(inst) && is_scalar(t->m, inst->type))
        trace_explain_scalar(t, node, (trace_scalar){inst->id, 0});
    else
        explain_arithmetic(t, node, inst, part);
}

void trace_explain_value(tracer *t, trace_node *node, trace_question question)
{
    trace_part part = question.part;
    ir_inst *inst = ir_def(t->m, part.id);
    switch (inst->op) {
    case SpvOpCompositeExtract:
        part.path = trace_join(t, (word_span){inst->ops + IR_EXTRACT_INDEX, inst->count - 1U}, part.path);
        /* fall through */
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
        add_operand(t, node, inst, 0, part);
        break;
    case SpvOpCompositeConstruct:
    case SpvOpCompositeConstructReplicateEXT:
    case SpvOpConstantComposite:
    case SpvOpConstantCompositeReplicateEXT:
    case SpvOpSpecConstantComposite:
    case SpvOpVectorShuffle:
        explain_built(t, node, inst, part);
        break;
    case SpvOpCompositeInsert:
        explain_insert(t, node, inst, part);
        break;
    case SpvOpVectorExtractDynamic:
        trace_begin_pick(t, node, inst, ir_extract_index(inst), part.context);
        for (uint32_t i = 0; i < ir_member_count(t->m, ir_type_of(t->m, ir_composite(inst))); i++)
            add_component(t, node, inst, 0, part, i);
        break;
    case SpvOpSelect:
        explain_select(t, node, inst, part);
        break;
    case SpvOpPhi:
        explain_phi(t, node, inst, part);
        break;
    case SpvOpFunctionParameter:
        explain_parameter(t, node, inst, part);
        break;
    case SpvOpFunctionCall:
        explain_call(t, node, inst, part);
        break;
    case SpvOpLoad:
        part.id = ir_pointer(inst);
        trace_explain_load(t, node, inst, part);
        break;
    default:
        explain_other(t, node, inst, part);
    }
}

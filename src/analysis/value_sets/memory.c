/* What a part of a variable holds at a point in the code.
 *
 * A variable is named by its OpVariable, or by a parameter of a function whose caller the trace does not
 * know. A parameter of a function that the trace entered from a call is replaced by that call's argument. */
#include "analysis/value_sets/graph.h"

#include "analysis/cfg.h"
#include "analysis/origin.h"

/* Where a pointer points. The path is of ids, and `contexts` has the context of each. */
typedef struct {
    trace_part variable;
    word_span indices, contexts;
} location;

static location locate(tracer *t, ir_id pointer, uint32_t context)
{
    location found = {0};
    for (;;) {
        pointer_origin origin = origin_of(t->m, t->arena, pointer);
        u32_vec contexts = {0};
        VEC_EACH(i, &origin.path)
            VEC_PUSH(t->arena, &contexts, context);
        found.indices = trace_join(t, (word_span){origin.path.items, origin.path.count}, found.indices);
        found.contexts = trace_join(t, (word_span){contexts.items, contexts.count}, found.contexts);
        t->steps += 8;
        if (origin.root->op != SpvOpFunctionParameter || !context) {
            found.variable =
                (trace_part){.id = origin.root->id, .context = ir_function_of(origin.root) ? context : 0};
            return found;
        }
        trace_frame frame = t->frames.items[context - 1];
        pointer = frame.call->ops[ir_argument_index(origin.root)];
        context = frame.parent;
    }
}

/* ---- Whether an access aliases the part that is traced. */

typedef enum { APART, PERHAPS, SURELY } overlap;

/* An untyped pointer may see a variable as another type. */
static bool is_typed(const ir_module *m, ir_id pointer)
{
    return ir_pointee_of(m, pointer);
}

static overlap overlap_of(const tracer *t, trace_part part, const location *access)
{
    const ir_module *m = t->m;
    ir_id other = access->variable.id;
    overlap result = SURELY;
    if (other != part.id || access->variable.context != part.context) {
        bool has_parameter = ir_op_of(m, other) != SpvOpVariable || ir_op_of(m, part.id) != SpvOpVariable;
        if (!has_parameter || ir_is_local_variable(ir_def(m, other)) ||
            ir_is_local_variable(ir_def(m, part.id)))
            return APART;
        result = PERHAPS;
    }
    for (uint32_t i = 0; i < access->indices.count && i < part.path.count; i++) {
        uint32_t index;
        if (!ir_const_u32_value(m, access->indices.words[i], &index))
            result = PERHAPS;
        else if (index != part.path.words[i])
            return APART;
    }
    return result;
}

/* `access` is set unless they are apart. */
static overlap touches(tracer *t, trace_question question, ir_id pointer, location *access)
{
    if (!ir_is_pointer(t->m, ir_type_of(t->m, pointer)) ||
        !map_get(&t->aliases, map_pair(question.part.id, origin_root(t->m, pointer)->id)))
        return APART;
    *access = locate(t, pointer, question.context);
    return overlap_of(t, question.part, access);
}

static trace_node *ask_before(tracer *t, const trace_node *node, trace_question question, ir_inst *inst)
{
    question.before = inst;
    return trace_ask(t, question, node->type);
}

/* An OpStore or OpCopyMemory that may write the part. */
static void explain_write(tracer *t, trace_node *node, trace_question question, ir_inst *write, overlap how,
                          uint32_t depth)
{
    if (depth > question.part.path.count) {
        trace_explain_members(t, node, question);
        return;
    }
    trace_part source = {ir_stored_value(write), question.context, trace_rest(question.part.path, depth)};
    if (write->op == SpvOpStore) {
        trace_add_child(t, node, trace_ask_value(t, source.id, source.context, source.path, node->type));
    } else {
        trace_node *copied = trace_new_node(t, TRACE_ANY, node->type, NULL);
        trace_explain_load(t, copied, write, source);
        trace_add_child(t, node, copied);
    }
    if (how == PERHAPS) {
        node->inst = write;
        trace_add_child(t, node, ask_before(t, node, question, write));
    }
}

static bool explain_if_callee_writes(tracer *t, trace_node *node, trace_question question, ir_inst *call)
{
    bool can_reach = !ir_is_local_variable(ir_def(t->m, question.part.id));
    for (uint32_t i = 1; i < call->count; i++)
        can_reach |= touches(t, question, call->ops[i], &(location){0}) != APART;
    if (!can_reach || !map_get(&t->writers, map_pair(question.part.id, ir_callee(call))))
        return false;
    question.context = trace_enter(t, call, question.context);
    IR_EACH_BLOCK(block, ir_function_at(t->m, ir_callee(call))) {
        ir_inst *end = ir_terminator(block);
        t->steps++;
        if (ir_is_return(end))
            trace_add_child(t, node, ask_before(t, node, question, end));
    }
    return true;
}

/* Says whether `inst` settles what the part holds after it. An earlier load does, which keeps walks short. */
static bool explain_by(tracer *t, trace_node *node, trace_question question, ir_inst *inst)
{
    if (inst->op == SpvOpFunctionCall && ir_function_at(t->m, ir_callee(inst))->first)
        return explain_if_callee_writes(t, node, question, inst);
    IR_EACH_ID_OPERAND(i, inst) {
        location access;
        overlap how = touches(t, question, inst->ops[i], &access);
        if (how == SURELY && inst->op == SpvOpLoad && is_typed(t->m, ir_pointer(inst)) &&
            access.indices.count <= question.part.path.count) {
            word_span path = trace_rest(question.part.path, access.indices.count);
            trace_add_child(t, node, trace_ask_value(t, inst->id, question.context, path, node->type));
            return true;
        }
        if (how == APART || trace_only_reads(t->m, inst, i))
            continue;
        if (i == 0 && (inst->op == SpvOpStore || inst->op == SpvOpCopyMemory) &&
            is_typed(t->m, ir_pointer(inst)))
            explain_write(t, node, question, inst, how, access.indices.count);
        else
            node->obstacle = inst;
        return true;
    }
    return false;
}

/* Returns the instruction that settles it, if there is one. */
static const ir_inst *explain_within_block(tracer *t, trace_node *node, trace_question question)
{
    for (ir_inst *inst = question.before->prev; inst; inst = inst->prev) {
        t->steps++;
        if (explain_by(t, node, question, inst))
            return inst;
    }
    return NULL;
}

/* Where the block ends in a test of what it has just loaded from the part or stored there, that narrows the
 * values. */
static trace_node *leaving(tracer *t, const trace_node *node, trace_question question, const ir_block *from,
                           ir_id to)
{
    question.before = ir_terminator(from);
    if (question.before->op != SpvOpBranchConditional)
        return trace_ask(t, question, node->type);
    trace_node *last = trace_new_node(t, TRACE_ANY, node->type, NULL);
    const ir_inst *access = explain_within_block(t, last, question);
    if (!access)
        return trace_ask(t, question, node->type);
    if ((access->op != SpvOpLoad && access->op != SpvOpStore) || last->kind != TRACE_ANY ||
        last->children.count != 1)
        return last;
    trace_part value = {.id = access->op == SpvOpLoad ? access->id : ir_stored_value(access),
                        .context = question.context};
    return trace_on_edge(t, last, value, from, to);
}

static void explain_initial(tracer *t, trace_node *node, trace_question question)
{
    ir_id initializer = ir_initializer(ir_def(t->m, question.part.id));
    if (initializer)
        trace_add_child(t, node, trace_ask_value(t, initializer, 0, question.part.path, node->type));
    else
        trace_explain_unset(t, node, question);
}

static void explain_at_entry(tracer *t, trace_node *node, trace_question question,
                             const ir_function *function)
{
    const ir_inst *variable = ir_def(t->m, question.part.id);
    if (ir_is_local_variable(ir_def(t->m, variable->id)) && question.part.context == question.context) {
        explain_initial(t, node, question);
        return;
    }
    if (question.context) {
        trace_frame frame = t->frames.items[question.context - 1];
        question.context = frame.parent;
        trace_add_child(t, node, ask_before(t, node, question, frame.call));
        return;
    }
    bool is_parameter = variable->op == SpvOpFunctionParameter;
    trace_explain_callers(t, node, function);
    VEC_EACH(i, &node->calls) {
        ir_inst *call = node->calls.items[i];
        trace_node *passed = trace_new_node(t, TRACE_ANY, node->type, NULL);
        ir_id pointer = is_parameter ? call->ops[ir_argument_index(variable)] : variable->id;
        trace_explain_load(t, passed, call, (trace_part){pointer, 0, question.part.path});
        trace_add_child(t, node, passed);
    }
    if (!is_parameter && !node->calls.count) {
        node->kind = TRACE_ANY;
        explain_initial(t, node, question);
    }
}

void trace_explain_memory(tracer *t, trace_node *node, trace_question question)
{
    trace_survey(t, question.part.id);
    if (explain_within_block(t, node, question))
        return;
    const ir_block *block = ir_block_of(question.before);
    if (block == block->function->first) {
        explain_at_entry(t, node, question, block->function);
        return;
    }
    const cfg *graph = cfg_of(t->m, block->function);
    const cfg_node *at = cfg_node_of(graph, block);
    for (uint32_t i = 0; i < at->pred_count; i++)
        if (cfg_is_reachable(graph, at->preds[i]))
            trace_add_child(t, node, leaving(t, node, question, at->preds[i], block->id));
}

/* ---- Loads. */

typedef struct {
    trace_node *node;
    ir_id type; /* Of what `path` leads to. */
    word_span path;
} load_prefix;

static void explain_place(tracer *t, trace_node *node, trace_question question)
{
    const ir_inst *variable = ir_def(t->m, question.part.id);
    SpvStorageClass storage = ir_storage_of(t->m, variable->type);
    word_span path = question.part.path;
    bool is_named = variable->op == SpvOpVariable || variable->op == SpvOpFunctionParameter;
    if (is_named && ir_is_private_class(storage)) {
        trace_add_child(t, node, trace_ask(t, question, node->type));
    } else if (variable->op == SpvOpVariable && storage == SpvStorageClassInput && t->seeks_inputs &&
               !ir_member_count(t->m, node->type)) {
        uint32_t number = interner_add(t->arena, &t->paths, path.words, path.count);
        trace_explain_scalar(t, node, (trace_scalar){variable->id, number});
    } else {
        node->obstacle = question.before;
    }
}

/* Each index that is not constant becomes a pick among the elements. */
void trace_explain_load(tracer *t, trace_node *node, ir_inst *inst, trace_part pointer)
{
    const ir_module *m = t->m;
    location from = locate(t, pointer.id, pointer.context);
    if (!is_typed(m, pointer.id) || !is_typed(m, from.variable.id)) {
        node->obstacle = inst;
        return;
    }
    VEC(load_prefix) work = {0};
    VEC_PUSH(t->arena, &work, (load_prefix){.node = node, .type = ir_pointee_of(m, from.variable.id)});
    while (work.count) {
        load_prefix at = VEC_POP(&work);
        if (at.path.count == from.indices.count) {
            trace_question question = {from.variable, inst, pointer.context};
            question.part.path = trace_join(t, at.path, pointer.path);
            explain_place(t, at.node, question);
            continue;
        }
        ir_id index = from.indices.words[at.path.count];
        uint32_t context = from.contexts.words[at.path.count], count = ir_member_count(m, at.type), i;
        if (ir_const_u32_value(m, index, &i)) {
            word_span path = trace_join(t, at.path, (word_span){&i, 1});
            VEC_PUSH(t->arena, &work, (load_prefix){at.node, ir_member_type(m, at.type, i), path});
            continue;
        }
        if (!count || count > TRACE_MAX_VALUES || t->nodes.count > TRACE_MAX_NODES) {
            at.node->obstacle = inst;
            continue;
        }
        trace_begin_pick(t, at.node, inst, index, context);
        at.node->selector = pointer.context ? 0 : index;
        for (i = 0; i < count; i++) {
            trace_node *element = trace_new_node(t, TRACE_ANY, node->type, NULL);
            trace_add_child(t, at.node, element);
            word_span path = trace_join(t, at.path, (word_span){&i, 1});
            VEC_PUSH(t->arena, &work, (load_prefix){element, ir_member_type(m, at.type, i), path});
        }
    }
}

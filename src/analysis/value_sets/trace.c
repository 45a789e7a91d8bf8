/* The graph of a trace, and the values of its nodes. */
#include "analysis/value_sets/graph.h"

#include "ir/evaluate.h"

/* A function is traced anew for each chain of calls that leads into it, so the work needs a bound. */
enum { MAX_STEPS = 1 << 26, MAX_COMBINATIONS = 1 << 12, MAX_SCALARS = 16 };

trace_node *trace_new_node(tracer *t, trace_kind kind, ir_id type, const ir_inst *inst)
{
    trace_node *node = ARENA_NEW(t->arena, trace_node);
    *node = (trace_node){.kind = kind, .type = type, .inst = inst, .number = t->nodes.count};
    VEC_PUSH(t->arena, &t->nodes, node);
    return node;
}

void trace_add_child(tracer *t, trace_node *node, trace_node *child)
{
    VEC_PUSH(t->arena, &node->children, child);
    VEC_PUSH(t->arena, &child->users, node);
    t->steps++;
}

/* Not every instruction has an id. The numbers follow the order of first sight, and not the addresses. */
static uint32_t number_of(tracer *t, const ir_inst *inst)
{
    uint64_t key = (uintptr_t)inst;
    if (inst && !map_get(&t->numbers, key))
        map_put(t->arena, &t->numbers, key, t->numbers.count + 1);
    return inst ? map_get(&t->numbers, key) : 0;
}

word_span trace_join(tracer *t, word_span head, word_span tail)
{
    u32_vec words = {0};
    u32_vec_append(t->arena, &words, head.words, head.count);
    u32_vec_append(t->arena, &words, tail.words, tail.count);
    return (word_span){words.items, words.count};
}

trace_node *trace_ask(tracer *t, trace_question question, ir_id type)
{
    uint32_t head[] = {question.part.id, question.part.context, number_of(t, question.before),
                       question.context};
    word_span key = trace_join(t, (word_span){head, COUNT_OF(head)}, question.part.path);
    uint32_t number = interner_add(t->arena, &t->keys, key.words, key.count);
    if (number > t->by_key.count) {
        question.part.path = trace_rest(key, COUNT_OF(head));
        VEC_PUSH(t->arena, &t->questions, question);
        VEC_PUSH(t->arena, &t->by_key, trace_new_node(t, TRACE_ANY, type, NULL));
    }
    return t->by_key.items[number - 1];
}

trace_node *trace_ask_value(tracer *t, ir_id id, uint32_t context, word_span path, ir_id type)
{
    context = ir_function_of(ir_def(t->m, id)) ? context : 0;
    return trace_ask(t, (trace_question){.part = {id, context, path}}, type);
}

uint32_t trace_enter(tracer *t, ir_inst *call, uint32_t context)
{
    uint64_t key = map_pair(call->id, context);
    if (!map_get(&t->frame_numbers, key)) {
        VEC_PUSH(t->arena, &t->frames, (trace_frame){call, context});
        map_put(t->arena, &t->frame_numbers, key, t->frames.count);
    }
    return map_get(&t->frame_numbers, key);
}

trace_node *trace_value(tracer *t, ir_id value, const uint32_t *path, uint32_t count)
{
    ir_id type = ir_type_at(t->m, ir_type_of(t->m, value), path, count);
    return trace_ask_value(t, value, 0, (word_span){path, count}, type);
}

trace_node *trace_memory(tracer *t, ir_inst *inst, ir_id pointer, const uint32_t *path, uint32_t count)
{
    ir_id type = ir_type_at(t->m, ir_pointee_of(t->m, pointer), path, count);
    trace_node *node = trace_new_node(t, TRACE_ANY, type, NULL);
    trace_explain_load(t, node, inst, (trace_part){pointer, 0, {path, count}});
    return node;
}

/* ---- Propagation. Sets only grow, so the worklist reaches a fixed point. */

static void add_value(tracer *t, trace_node *node, uint32_t value, const ir_inst *subject)
{
    t->steps++;
    uint64_t key = map_pair(node->number, value);
    if (node->obstacle || map_get(&t->members, key))
        return;
    if (node->values.count == TRACE_MAX_VALUES) {
        node->obstacle = node->inst ? node->inst : subject;
        return;
    }
    map_put(t->arena, &t->members, key, 1);
    VEC_PUSH(t->arena, &node->values, value);
}

void trace_explain_scalar(tracer *t, trace_node *node, trace_scalar scalar)
{
    node->kind = TRACE_LEAF;
    add_value(t, node, interner_add(t->arena, &t->values, WORDS(scalar.source, scalar.bits)), NULL);
}

static void add_all(tracer *t, trace_node *node, const trace_node *child, const ir_inst *subject)
{
    node->obstacle = node->obstacle ? node->obstacle : child->obstacle;
    VEC_EACH(i, &child->values)
        add_value(t, node, child->values.items[i], subject);
}

static void update_pick(tracer *t, trace_node *node, const ir_inst *subject)
{
    const trace_node *index = node->children.items[0];
    bool is_any = index->obstacle;
    VEC_EACH(i, &index->values) {
        trace_scalar picked = trace_scalar_of(t, index->values.items[i], 0);
        is_any |= picked.source != 0;
        if (!picked.source && picked.bits < node->children.count - 1)
            add_all(t, node, node->children.items[1 + picked.bits], subject);
    }
    for (uint32_t i = 1; is_any && i < node->children.count; i++)
        add_all(t, node, node->children.items[i], subject);
}

/* One component of the instruction. */
static bool evaluate_component(const ir_module *m, const ir_inst *inst, const trace_scalar operands[3],
                               uint32_t *bits)
{
    bool is_extended = inst->op == SpvOpExtInst;
    ir_id type = ir_scalar_type(m, ir_type_of(m, inst->ops[is_extended ? 2 : 0]));
    evaluation e = {.op = is_extended ? GLSL_BASE + ir_ext_opcode(inst) : inst->op,
                    .width = ir_width(m, type) ? ir_width(m, type) : 1,
                    .result_width = ir_width(m, inst->type) ? ir_width(m, inst->type) : 1,
                    .a = operands[0].bits,
                    .b = operands[1].bits,
                    .c = operands[2].bits,
                    .only_exact = true};
    if (operands[0].source || operands[1].source || operands[2].source || e.width > 32 || e.result_width > 32)
        return false;
    uint64_t result = 0;
    bool is_known = evaluate(&e, ir_op_of(m, type) == SpvOpTypeFloat, &result);
    *bits = (uint32_t)(result & ir_all_ones(e.result_width));
    return is_known;
}

static bool may_pass(tracer *t, const trace_node *guard, uint32_t value)
{
    const trace_node *other = guard->children.items[1];
    VEC_EACH(i, &other->values) {
        trace_scalar operands[3] = {0};
        operands[guard->is_swapped] = trace_scalar_of(t, value, 0);
        operands[!guard->is_swapped] = trace_scalar_of(t, other->values.items[i], 0);
        uint32_t outcome;
        t->steps++;
        if (!evaluate_component(t->m, guard->inst, operands, &outcome) || outcome == guard->outcome)
            return true;
    }
    return other->obstacle;
}

static void update_guard(tracer *t, trace_node *node, const ir_inst *subject)
{
    const trace_node *child = node->children.items[0];
    node->obstacle = child->obstacle;
    VEC_EACH(i, &child->values)
        if (may_pass(t, node, child->values.items[i]))
            add_value(t, node, child->values.items[i], subject);
}

/* Appends the node's value for one value of each child. Returns false where that is not known. */
static bool combine(const tracer *t, const trace_node *node, const uint32_t *chosen, u32_vec *words)
{
    if (node->kind == TRACE_COMPOSE) {
        VEC_EACH(i, &node->children) {
            word_span member = interner_get(&t->values, chosen[i]);
            u32_vec_append(t->arena, words, member.words, member.count);
        }
        return words->count <= 2 * MAX_SCALARS;
    }
    uint32_t size = interner_get(&t->values, chosen[0]).count;
    for (uint32_t component = 0; component < size / 2; component++) {
        trace_scalar operands[3] = {0};
        VEC_EACH(i, &node->children) {
            if (interner_get(&t->values, chosen[i]).count != size)
                return false;
            operands[i] = trace_scalar_of(t, chosen[i], component);
        }
        uint32_t bits;
        if (!evaluate_component(t->m, node->inst, operands, &bits))
            return false;
        u32_vec_append(t->arena, words, WORDS(0, bits));
    }
    return true;
}

static void update_combinations(tracer *t, trace_node *node, const ir_inst *subject)
{
    const ir_inst *culprit = node->inst ? node->inst : subject;
    uint32_t total = 1;
    VEC_EACH(i, &node->children) {
        node->obstacle = node->obstacle ? node->obstacle : node->children.items[i]->obstacle;
        total *= total > MAX_COMBINATIONS ? 1 : node->children.items[i]->values.count;
    }
    if (!node->obstacle && (total > MAX_COMBINATIONS || node->children.count > MAX_SCALARS))
        node->obstacle = culprit;
    for (uint32_t n = 0; n < total && !node->obstacle; n++) {
        uint32_t chosen[MAX_SCALARS] = {0}, buffer[2 * MAX_SCALARS], rest = n;
        VEC_EACH(i, &node->children) {
            const u32_vec *values = &node->children.items[i]->values;
            if (!values->count)
                return;
            chosen[i] = values->items[rest % values->count];
            rest /= values->count;
        }
        u32_vec words = {buffer, 0, COUNT_OF(buffer)};
        if (combine(t, node, chosen, &words))
            add_value(t, node, interner_add(t->arena, &t->values, words.items, words.count), subject);
        else
            node->obstacle = culprit;
    }
}

static void update(tracer *t, trace_node *node, const ir_inst *subject)
{
    if (node->kind == TRACE_PICK)
        update_pick(t, node, subject);
    else if (node->kind == TRACE_GUARD)
        update_guard(t, node, subject);
    else if (node->kind == TRACE_COMPOSE || node->kind == TRACE_COMPUTE)
        update_combinations(t, node, subject);
    else
        VEC_EACH(i, &node->children)
            add_all(t, node, node->children.items[i], subject);
}

static void enqueue(tracer *t, trace_nodes *queue, trace_node *node)
{
    if (!node->is_queued && !node->obstacle)
        VEC_PUSH(t->arena, queue, node);
    node->is_queued = true;
}

static bool is_too_long(const tracer *t)
{
    return t->nodes.count > TRACE_MAX_NODES || t->steps > MAX_STEPS;
}

bool trace_solve(tracer *t, const ir_inst *subject)
{
    for (uint32_t i = 0; i < t->questions.count && !is_too_long(t); i++) {
        trace_question question = t->questions.items[i];
        (question.before ? trace_explain_memory : trace_explain_value)(t, t->by_key.items[i], question);
    }
    trace_nodes queue = {0};
    VEC_EACH(i, &t->nodes)
        enqueue(t, &queue, t->nodes.items[i]);
    while (queue.count && !is_too_long(t)) {
        trace_node *node = VEC_POP(&queue);
        uint32_t count = node->values.count;
        node->is_queued = false;
        update(t, node, subject);
        if (node->obstacle || node->values.count > count)
            VEC_EACH(i, &node->users)
                enqueue(t, &queue, node->users.items[i]);
    }
    if (!is_too_long(t))
        return true;
    ir_error(t->m, DIAG_LIMIT, subject,
             "tracing the operands back to their sources takes more steps than the limit");
    return diag_hint(t->m->diag, "use the input or the constant directly");
}

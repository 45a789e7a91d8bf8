#include "ir/ir.h"

#include "ir/operands.h"

#include <assert.h>

ir_id ir_new_id(ir_module *m)
{
    if (m->bound >= m->max_bound)
        pool_unwind(m->pool, POOL_ID_LIMIT);
    ir_reserve_ids(m, m->bound + 1);
    return m->bound++;
}

/* ---- Use lists. */

static ir_id edge_id(const ir_inst *inst, uint32_t edge)
{
    return edge ? inst->ops[edge - 1] : inst->type;
}

static bool is_annotation_edge(const ir_inst *inst, uint32_t edge)
{
    return edge == 1 && ir_op_has(inst->op, IR_OP_ANNOTATION);
}

static inline void push_use(ir_use **head, ir_use *use, ir_inst *user)
{
    ir_use *next = *head;
    *use = (ir_use){.next = next, .user = user};
    if (next)
        next->prev = use;
    *head = use;
}

static void link_edge(ir_module *m, ir_inst *inst, uint32_t edge)
{
    assert(edge_id(inst, edge) < m->bound);
    ir_value *value = &m->values[edge_id(inst, edge)];
    push_use(is_annotation_edge(inst, edge) ? &value->annotations : &value->uses, &inst->edges[edge], inst);
}

static void unlink_edge(ir_module *m, ir_inst *inst, uint32_t edge)
{
    ir_id id = edge_id(inst, edge);
    bool is_annotation = is_annotation_edge(inst, edge);
    ir_use **head = is_annotation ? &m->values[id].annotations : &m->values[id].uses;
    ir_use *use = &inst->edges[edge];
    *(use->prev ? &use->prev->next : head) = use->next;
    if (use->next)
        use->next->prev = use->prev;
    if (is_annotation || inst->op == SpvOpEntryPoint)
        return;
    /* Uses in debug information and interface lists do not keep an id alive. Looking at the first use is
     * enough: if it is any other, the id is still needed. */
    if (!*head || (*head)->user->op == SpvOpExtInst || (*head)->user->op == SpvOpEntryPoint)
        ir_mark_maybe_dead(m, id);
}

static void unlink_edges(ir_module *m, ir_inst *inst)
{
    for (uint32_t edge = 0; edge < inst->edge_count; edge++)
        if (inst->edges[edge].user)
            unlink_edge(m, inst, edge);
}

/* Gives the instruction its own copy of the operands, and links the ids among them. */
static void set_operands(ir_module *m, ir_inst *inst, const uint32_t *ops, const uint16_t *kinds,
                         uint32_t count)
{
    if (count > UINT16_MAX - 1U - (inst->type != 0) - (inst->id != 0))
        pool_unwind(m->pool, POOL_WORD_LIMIT);
    uint32_t id_end = count;
    while (id_end && !grammar_kind_is_id(kinds[id_end - 1]))
        id_end--;
    m->opcodes[inst->op / 64 % COUNT_OF(m->opcodes)] |= (uint64_t)1 << inst->op % 64;

    uint32_t edge_count = id_end || inst->type ? id_end + 1 : 0;
    ir_use *edges = arena_alloc(&m->arena, 1, edge_count * sizeof *edges + count * sizeof *ops);
    uint32_t *own = (uint32_t *)(edges + edge_count);
    inst->count = (uint16_t)count;
    inst->edge_count = (uint16_t)edge_count;
    inst->edges = edges;
    inst->ops = own;

    ir_value *values = m->values;
    if (inst->type)
        push_use(&values[inst->type].uses, &edges[0], inst);
    bool is_annotation = ir_op_has(inst->op, IR_OP_ANNOTATION);
    for (uint32_t i = 0; i < count; i++) {
        uint32_t word = own[i] = ops[i];
        if (!grammar_kind_is_id(kinds[i]))
            continue;
        assert(word < m->bound);
        push_use(is_annotation && !i ? &values[word].annotations : &values[word].uses, &edges[i + 1], inst);
    }
    if (inst->op == SpvOpDecorate || inst->op == SpvOpMemberDecorate) {
        SpvDecoration decoration = ir_decoration_in(inst);
        m->decorations[decoration / 64 % COUNT_OF(m->decorations)] |= (uint64_t)1 << decoration % 64;
    }
}

/* Drops what a change to the instruction, which is in its list, outdates. */
static inline void note_edit(ir_module *m, const ir_inst *inst)
{
    m->edits++;
    if (inst->list->function) {
        if (ir_op_has(inst->op, IR_OP_TERMINATOR))
            inst->list->function->cfg_is_current = false;
    } else if (inst->op == SpvOpCapability) {
        m->capabilities_are_current = false;
    } else if (m->interned_is_built && inst->list == &m->sections[IR_GLOBALS]) {
        ir_register_global(m, inst);
    } else if (m->member_index.count) {
        ir_index_member_decoration(m, inst);
    }
}

/* ---- Lists. */

static inline void attach(ir_module *m, ir_inst *inst, ir_list *list, ir_inst *before)
{
    assert(!before || before->list == list);
    inst->list = list;
    inst->next = before;
    inst->prev = before ? before->prev : list->last;
    *(inst->prev ? &inst->prev->next : &list->first) = inst;
    *(before ? &before->prev : &list->last) = inst;
    note_edit(m, inst);
}

static void detach(ir_module *m, ir_inst *inst)
{
    note_edit(m, inst);
    *(inst->prev ? &inst->prev->next : &inst->list->first) = inst->next;
    *(inst->next ? &inst->next->prev : &inst->list->last) = inst->prev;
    inst->list = NULL;
}

static uint16_t *kind_buffer(ir_module *m, uint32_t count)
{
    if (count >= m->kind_capacity) {
        m->kind_capacity = 2 * count + 16;
        m->kinds = ARENA_ARRAY(&m->arena, uint16_t, m->kind_capacity);
    }
    return m->kinds;
}

static const uint16_t *classify(ir_module *m, SpvOp op, const uint32_t *ops, uint32_t count)
{
    uint16_t *kinds = kind_buffer(m, count);
    const char *fault = ir_classify_operands(m, op, ops, count, kinds);
    if (fault) {
        diag_error(m->diag, DIAG_INTERNAL, "spv-legalize made an %s that %s", grammar_op_name(op), fault);
        diag_hint(m->diag, PLEASE_REPORT);
        memset(kinds, GRAMMAR_KIND_LITERAL, count * sizeof *kinds);
    }
    return kinds;
}

/* Instructions are allocated in runs, apart from their operands, so that a walk over opcodes touches little
 * memory. */
static ir_inst *new_inst(ir_module *m)
{
    enum { RUN = 128 };
    if (!m->spare_inst_count) {
        m->spare_insts = ARENA_ARRAY(&m->arena, ir_inst, RUN);
        m->spare_inst_count = RUN;
    }
    m->spare_inst_count--;
    return m->spare_insts++;
}

ir_inst *ir_insert_classified(ir_module *m, ir_list *list, ir_inst *before, SpvOp op, ir_id type, ir_id id,
                              const uint32_t *ops, const uint16_t *kinds, uint32_t count)
{
    ir_inst *inst = new_inst(m);
    inst->op = (uint16_t)op;
    inst->type = type;
    inst->id = id;
    set_operands(m, inst, ops, kinds, count);
    if (id)
        m->values[id].def = inst;
    if (op == SpvOpExtInstImport) {
        const grammar_kind *set = grammar_find_ext_set(ir_string(inst, 0));
        inst->ext_set = set ? (uint16_t)grammar_kind_index(set) : 0;
    }
    attach(m, inst, list, before);
    return inst;
}

ir_inst *ir_insert(ir_module *m, ir_list *list, ir_inst *before, SpvOp op, ir_id type, ir_id id,
                   const uint32_t *ops, uint32_t count)
{
    if (id)
        ir_mark_maybe_dead(m, id);
    return ir_insert_classified(m, list, before, op, type, id, ops, classify(m, op, ops, count), count);
}

ir_inst *ir_insert_copy(ir_module *m, ir_list *list, ir_inst *before, const ir_inst *inst, ir_id id,
                        const map *renamed)
{
    enum { SHORT = 32 };
    uint32_t buffer[SHORT];
    uint32_t *ops = inst->count <= SHORT ? buffer : ARENA_ARRAY(&m->arena, uint32_t, inst->count);
    uint16_t *kinds = kind_buffer(m, inst->count);
    for (uint32_t i = 0; i < inst->count; i++) {
        ops[i] = renamed && ir_is_id(inst, i) ? ir_renamed(renamed, inst->ops[i]) : inst->ops[i];
        kinds[i] = ir_is_id(inst, i) ? GRAMMAR_KIND_ID : GRAMMAR_KIND_LITERAL;
    }
    return ir_insert_classified(m, list, before, (SpvOp)inst->op, inst->type, id, ops, kinds, inst->count);
}

void ir_move(ir_module *m, ir_inst *inst, ir_list *list, ir_inst *before)
{
    if (inst == before)
        return;
    detach(m, inst);
    attach(m, inst, list, before);
}

static void remove_alone(ir_module *m, ir_inst *inst)
{
    detach(m, inst);
    unlink_edges(m, inst);
}

void ir_remove(ir_module *m, ir_inst *inst)
{
    if (ir_is_removed(inst))
        return;
    remove_alone(m, inst);
    if (!inst->id || m->values[inst->id].def != inst)
        return;
    m->values[inst->id].def = NULL;
    while (m->values[inst->id].annotations)
        remove_alone(m, m->values[inst->id].annotations->user);
}

/* ---- Operands. */

static void set_edge(ir_module *m, ir_inst *inst, uint32_t edge, uint32_t word)
{
    if (ir_is_removed(inst) || edge_id(inst, edge) == word)
        return;
    bool is_id = edge < inst->edge_count && inst->edges[edge].user;
    if (is_id)
        unlink_edge(m, inst, edge);
    *(edge ? &inst->ops[edge - 1] : &inst->type) = word;
    if (is_id)
        link_edge(m, inst, edge);
    /* Of the terminators, only OpBranch has a label as its first operand. So folding a condition keeps the
     * CFG. */
    bool keeps_analyses = edge == 1 && inst->op != SpvOpBranch && inst->list->block;
    if (keeps_analyses)
        m->edits++;
    else
        note_edit(m, inst);
}

void ir_set_operand(ir_module *m, ir_inst *inst, uint32_t i, uint32_t word)
{
    assert(i < inst->count);
    set_edge(m, inst, i + 1, word);
}

void ir_replace_operand(ir_module *m, ir_inst *inst, ir_id from, ir_id to)
{
    IR_EACH_ID_OPERAND(i, inst)
        if (inst->ops[i] == from)
            ir_set_operand(m, inst, i, to);
}

void ir_set_type(ir_module *m, ir_inst *inst, ir_id type)
{
    assert(inst->type);
    set_edge(m, inst, 0, type);
}

void ir_rewrite(ir_module *m, ir_inst *inst, SpvOp op, ir_id type, const uint32_t *ops, uint32_t count)
{
    assert(!ir_is_removed(inst));
    const uint16_t *kinds = classify(m, op, ops, count);
    note_edit(m, inst);
    unlink_edges(m, inst);
    inst->op = (uint16_t)op;
    inst->type = type;
    set_operands(m, inst, ops, kinds, count);
    note_edit(m, inst);
}

void ir_append_operands(ir_module *m, ir_inst *inst, const uint32_t *ops, uint32_t count)
{
    if (!count)
        return;
    uint32_t *all = ARENA_ARRAY(&m->arena, uint32_t, (size_t)inst->count + count);
    memcpy(all, inst->ops, inst->count * sizeof *all);
    memcpy(all + inst->count, ops, count * sizeof *all);
    ir_rewrite(m, inst, (SpvOp)inst->op, inst->type, all, inst->count + count);
}

/* In place, so that erasing from a long list one at a time takes no memory. */
void ir_erase_operands(ir_module *m, ir_inst *inst, uint32_t first, uint32_t count)
{
    assert(first + count <= inst->count);
    for (uint32_t i = first; i < inst->count; i++) {
        if (ir_is_id(inst, i)) {
            unlink_edge(m, inst, i + 1);
            inst->edges[i + 1].user = NULL;
        }
        if (i + count >= inst->count)
            continue;
        inst->ops[i] = inst->ops[i + count];
        if (ir_is_id(inst, i + count))
            link_edge(m, inst, i + 1);
    }
    inst->count = (uint16_t)(inst->count - count);
    if (inst->edge_count > inst->count + 1)
        inst->edge_count = (uint16_t)(inst->count + 1);
    note_edit(m, inst);
}

void ir_replace_uses(ir_module *m, ir_id old_id, ir_id new_id)
{
    if (old_id == new_id)
        return;
    for (const ir_use *use; (use = ir_first_use(m, old_id));)
        set_edge(m, use->user, (uint32_t)(ir_use_index(use) + 1), new_id);
}

void ir_replace(ir_module *m, ir_inst *inst, ir_id new_id)
{
    ir_replace_uses(m, inst->id, new_id);
    ir_remove(m, inst);
}

void ir_rewrite_insts(ir_module *m, bool (*rewrite)(ir_module *m, ir_inst *inst))
{
    IR_EACH_FUNCTION(function, m)
        IR_EACH_BLOCK(block, function)
            IR_EACH_SAFE(inst, &block->insts) {
                m->rewrites += rewrite(m, inst);
                if (ir_failed(m))
                    return;
                /* The callback split the block: go on in the part that holds the rest. */
                if (inst_next && ir_block_of(inst_next))
                    block = ir_block_of(inst_next);
            }
}

/* Conditional constant propagation on demand. Blocks are visited in reverse postorder, and only the scalars
 * that a live branch depends on are worked out. What this leaves undecided, the optimizer may still decide.
 */
#include "specialize/live_blocks.h"

#include "analysis/cfg.h"
#include "analysis/decorations.h"
#include "ir/evaluate.h"

enum { MOST_DEPTH = 64, MOST_USES_READ = 256, UNKNOWN = 1 };

typedef struct {
    const ir_module *m;
    arena *arena;
    const spec_value_vec *values;
    live_blocks live;
    bitset pending;
    uint32_t next; /* No pending block has a lower index. */
    const ir_block *current;
    map results; /* From an id to UNKNOWN, or to its index in `bits` + 2. */
    VEC(uint64_t) bits;
} finder;

static bool value_of(finder *f, ir_id id, uint32_t depth, uint64_t *bits);

static uint32_t scalar_width(const ir_module *m, ir_id type)
{
    const ir_inst *def = ir_def(m, type);
    bool is_usual = def->op == SpvOpTypeInt || (def->op == SpvOpTypeFloat && def->count == 1);
    return def->op == SpvOpTypeBool ? 1 : is_usual ? ir_bit_width(def) : 0;
}

static bool operation_value(finder *f, const ir_inst *inst, uint32_t op, uint32_t first, uint32_t depth,
                            uint64_t *bits)
{
    uint64_t operands[3] = {0};
    if (first == inst->count || inst->count - first > COUNT_OF(operands))
        return false;
    for (uint32_t i = first; i < inst->count; i++)
        if (!ir_is_id(inst, i) || !value_of(f, inst->ops[i], depth, &operands[i - first]))
            return false;
    if (op == SpvOpSelect || op == SpvOpCopyObject) {
        *bits = op == SpvOpCopyObject ? operands[0] : operands[operands[0] ? 1 : 2];
        return true;
    }
    ir_id from = ir_type_of(f->m, inst->ops[first]);
    evaluation e = {
        op,  scalar_width(f->m, from), scalar_width(f->m, inst->type), operands[0], operands[1], operands[2],
        true};
    return evaluate(&e, ir_op_of(f->m, from) == SpvOpTypeFloat, bits);
}

static bool phi_value(finder *f, const ir_inst *phi, uint32_t depth, uint64_t *bits)
{
    const ir_block *block = ir_block_of(phi);
    bool has_value = false;
    for (uint32_t i = 0; i + 1 < phi->count; i += 2) {
        const ir_block *from = ir_block_at(f->m, phi->ops[i + 1]),
                       *target = decision_at(&f->live, from).target;
        if (from->index >= block->index || from->index >= f->current->index)
            return false;
        uint64_t own;
        if (!bitset_has(f->live.is_live, from->index) || (target && target != block))
            continue;
        if (!value_of(f, phi->ops[i], depth, &own) || (has_value && own != *bits))
            return false;
        *bits = own;
        has_value = true;
    }
    return has_value;
}

/* A local that is stored once holds that value, or is undefined. */
static ir_id only_stored_value(const ir_module *m, const ir_inst *variable)
{
    if (!ir_is_local_variable(variable) || ir_initializer(variable))
        return 0;
    ir_id value = 0;
    uint32_t seen = 0;
    IR_EACH_USE(use, m, variable->id) {
        bool is_first_store = use->user->op == SpvOpStore && ir_use_index(use) == IR_POINTER && !value;
        if (++seen > MOST_USES_READ ||
            (!is_first_store && use->user->op != SpvOpLoad && !ir_is_debug_info(m, use->user)))
            return 0;
        value = is_first_store ? ir_stored_value(use->user) : value;
    }
    return value;
}

static bool work_out(finder *f, const ir_inst *inst, uint32_t depth, uint64_t *bits)
{
    const spec_value *given = spec_value_for(f->m, f->values, inst);
    if (given) {
        *bits = inst->op == SpvOpSpecConstant ? given->bits : given->bits != 0;
        return true;
    }
    if (decorations_of(f->m, inst->id) & (DECOR_OTHER | DECOR_COHERENT))
        return false;
    switch (inst->op) {
    case SpvOpSpecConstantOp:
        return operation_value(f, inst, ir_spec_opcode(inst), IR_SPEC_OPERAND, depth, bits);
    case SpvOpPhi:
        return phi_value(f, inst, depth, bits);
    case SpvOpLoad:
        return value_of(f, only_stored_value(f->m, ir_def(f->m, ir_pointer(inst))), depth, bits);
    default:
        return ir_const_value(f->m, inst->id, bits) || (ir_op_has(inst->op, IR_OP_PURE | IR_OP_INERT) &&
                                                        operation_value(f, inst, inst->op, 0, depth, bits));
    }
}

static bool value_of(finder *f, ir_id id, uint32_t depth, uint64_t *bits)
{
    uint32_t width = scalar_width(f->m, ir_type_of(f->m, id)), result = map_get(&f->results, id);
    if (!width || width > 64 || depth > MOST_DEPTH || result == UNKNOWN)
        return false;
    if (result) {
        *bits = f->bits.items[result - 2];
        return true;
    }
    map_put(f->arena, &f->results, id, UNKNOWN);
    if (!work_out(f, ir_def(f->m, id), depth + 1, bits))
        return false;
    *bits &= ir_all_ones(width);
    VEC_PUSH(f->arena, &f->bits, *bits);
    map_put(f->arena, &f->results, id, f->bits.count + 1);
    return true;
}

static void reach(finder *f, ir_block *block)
{
    if (!bitset_add(f->live.is_live, block->index))
        return;
    VEC_PUSH(f->arena, &f->live.blocks, block);
    bitset_add(f->pending, block->index);
    f->next = block->index < f->next ? block->index : f->next;
}

static void visit(finder *f, const variant_source *source, const cfg_node *node)
{
    const ir_inst *branch = ir_terminator(node->block), *merge = ir_merge_of(node->block);
    if (merge && bitset_has(source->pinned, ir_merge_label(merge)))
        reach(f, ir_block_at(f->m, ir_merge_label(merge)));
    decision made = {0};
    f->current = node->block;
    if ((branch->op == SpvOpBranchConditional || branch->op == SpvOpSwitch) &&
        bitset_has(source->may_fold, node->block->id) && value_of(f, ir_condition(branch), 0, &made.bits)) {
        made.target = ir_block_at(f->m, ir_target_for(f->m, branch, made.bits));
        VEC_PUSH(f->arena, &f->live.decisions, made);
        map_put(f->arena, &f->live.decided, node->block->id, f->live.decisions.count);
        reach(f, made.target);
    }
    for (uint32_t i = 0; i < node->succ_count && !made.target; i++)
        reach(f, node->succs[i]);
}

live_blocks find_live_blocks(const variant_source *source, arena *a, const ir_function *function,
                             const spec_value_vec *values)
{
    const cfg *graph = function->cfg;
    finder f = {.m = source->m, .arena = a, .values = values, .live.is_live = bitset_make(a, graph->count)};
    f.pending = bitset_make(a, graph->count);
    reach(&f, function->first);
    for (uint32_t i = 0; !values && i < graph->count; i++)
        reach(&f, graph->nodes[i].block);
    while (values && (f.next = bitset_next(f.pending, f.next)) < graph->count) {
        bitset_remove(f.pending, f.next);
        visit(&f, source, &graph->nodes[f.next]);
    }
    return f.live;
}

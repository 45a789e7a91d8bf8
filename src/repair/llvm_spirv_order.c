/* Repairs the order of what llvm-spirv writes for ordinary kernels. PoCL takes these modules and the
 * validator does not. Each fault would break what the verifier promises to every pass, so this runs where the
 * verifier refuses a module.
 *
 * - Blocks keep LLVM's order, in which one may stand before its dominator: they are sorted.
 * - A variable stands where LLVM had its alloca: it moves to the start of the function.
 * - An OpLoopMerge stands before the comparison that its branch tests: it moves.
 * - A phi lists a predecessor once for each case of its switch that leads there: the cases meet first.
 * - Two loops name one merge block: the later one loses its OpLoopMerge, which was only a hint.
 * - A DebugValue may stand before the value that it describes: it goes.
 *
 * Requires: only what the reader guarantees. */
#include "analysis/cfg.h"
#include "transform/pass.h"
#include "transform/translators.h"

static bool sort_blocks(ir_module *m, arena *a, ir_function *function)
{
    /* The entry block is first, so it takes three to get the order wrong. */
    if (!function->first || !function->first->next || !function->first->next->next)
        return false;
    const cfg *graph = cfg_of(m, function);
    if (cfg_is_in_order(graph, a, function))
        return false;
    for (uint32_t i = 1; i < graph->reachable_count; i++)
        ir_move_block(m, graph->nodes[i].block, graph->nodes[i - 1].block);
    return true;
}

/* In a kernel it only carries a hint to unroll, so one that cannot stand before its block's branch may go. */
static bool place_loop_merge(ir_module *m, ir_block *block)
{
    ir_inst *branch = ir_terminator(block);
    bool suits = branch->op == SpvOpBranch || branch->op == SpvOpBranchConditional, changed = false;
    IR_EACH_SAFE(inst, &block->insts) {
        if (inst->op != SpvOpLoopMerge || (suits && inst->next == branch))
            continue;
        if (suits && !ir_merge_of(block))
            ir_move(m, inst, &block->insts, branch);
        else
            ir_remove(m, inst);
        changed = true;
    }
    return changed;
}

/* One with an initializer stays: at the top it would no longer be set each time that it is passed. */
static uint32_t hoist_variables(ir_module *m, ir_function *function)
{
    uint32_t count = 0;
    ir_inst *body = NULL; /* The first instruction that no variable may follow. */
    IR_EACH_BLOCK(block, function)
        IR_EACH_SAFE(inst, &block->insts) {
            if (body && inst->op == SpvOpVariable && inst->count == 1) {
                ir_move(m, inst, body->list, body);
                count++;
            } else if (!body && inst->op != SpvOpVariable && !ir_is_debug(m, inst)) {
                body = inst;
            }
        }
    return count;
}

static uint32_t remove_early_debug_values(ir_module *m, arena *a, ir_function *function)
{
    uint32_t count = 0;
    map passed = {0};
    IR_EACH_BLOCK(block, function)
        IR_EACH_SAFE(inst, &block->insts) {
            map_put(a, &passed, inst->id, 1);
            if (!ir_is_debug_op(m, inst, DEBUG_OP(Value)))
                continue;
            const ir_inst *value = ir_def(m, ir_debug_operand(inst));
            if (ir_block_of(value) && !map_get(&passed, value->id)) {
                ir_remove(m, inst);
                count++;
            }
        }
    return count;
}

static uint32_t merge_switch_edges(ir_module *m, arena *a, ir_function *function)
{
    uint32_t bound = m->bound;
    IR_EACH_BLOCK(block, function)
        if (ir_terminator(block)->op == SpvOpSwitch)
            merge_parallel_edges(m, a, block);
    return m->bound - bound;
}

static uint32_t unshare_merge_blocks(pass_context *c, ir_function *function)
{
    uint32_t count = 0;
    IR_EACH_BLOCK(block, function) {
        ir_inst *merge = ir_merge_of(block);
        if (!merge)
            continue;
        if (pass_mark(c, ir_merge_label(merge))) {
            ir_remove(c->m, merge);
            count++;
        }
        pass_set_mark(c, ir_merge_label(merge), 1);
    }
    return count;
}

static void repair_order(pass_context *c, ir_function *function)
{
    ir_module *m = c->m;
    m->rewrites += sort_blocks(m, &c->arena, function);
    m->rewrites += hoist_variables(m, function);
    m->rewrites += merge_switch_edges(m, &c->arena, function);
    IR_EACH_BLOCK(block, function)
        m->rewrites += place_loop_merge(m, block);
    m->rewrites += unshare_merge_blocks(c, function);
    if (c->has_debug_info)
        m->rewrites += remove_early_debug_values(m, &c->arena, function);
}

const pass pass_llvm_spirv_order = {
    {"llvm-spirv-order", NULL, "sorts the blocks and instructions that llvm-spirv misplaces"},
    .selection = PASS_WITH_ANY,
    .occasion = PASS_IF_MALFORMED,
    .applies = is_kernel,
    .run_on_function = repair_order,
};

#include "repair/llvm_spirv.h"

#include "analysis/cfg.h"
#include "transform/parallel_edges.h"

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

static bool remove_repeated_decoration(ir_module *m, ir_inst *annotation)
{
    uint32_t decoration = annotation->op == SpvOpDecorate ? annotation->ops[1] : 0;
    if ((decoration != SpvDecorationNoSignedWrap && decoration != SpvDecorationNoUnsignedWrap) ||
        ir_find_decoration(m, annotation->ops[0], (SpvDecoration)decoration) == annotation)
        return false;
    ir_remove(m, annotation);
    return true;
}

static bool make_composite_specializable(ir_module *m, ir_inst *inst)
{
    for (uint32_t i = 0; inst->op == SpvOpConstantComposite && i < inst->count; i++) {
        SpvOp op = ir_op_of(m, inst->ops[i]);
        if (op == SpvOpSpecConstantOp || op == SpvOpSpecConstantComposite) {
            ir_rewrite(m, inst, SpvOpSpecConstantComposite, inst->type, inst->ops, inst->count);
            return true;
        }
    }
    return false;
}

static uint32_t remove_early_debug_values(ir_module *m, arena *a, ir_function *function)
{
    uint32_t count = 0;
    map passed = {0};
    IR_EACH_BLOCK(block, function)
        IR_EACH_SAFE(inst, &block->insts) {
            map_put(a, &passed, inst->id, 1);
            if (!ir_is_debug_op(m, inst, NonSemanticShaderDebugInfo100DebugValue))
                continue;
            const ir_inst *value = ir_def(m, ir_word(inst, 3));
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

uint32_t repair_translator_order(ir_module *m)
{
    uint32_t count = 0;
    arena a = arena_make(m->pool);
    bool is_debug_build = ir_has_debug_info(m);
    IR_EACH_FUNCTION(function, m) {
        count += sort_blocks(m, &a, function);
        count += hoist_variables(m, function);
        count += merge_switch_edges(m, &a, function);
        if (ir_may_hold(m, SpvOpLoopMerge))
            IR_EACH_BLOCK(block, function)
                count += place_loop_merge(m, block);
        count += is_debug_build ? remove_early_debug_values(m, &a, function) : 0;
    }
    arena_release(&a);
    return count;
}

uint32_t repair_translator_slips(ir_module *m)
{
    uint32_t count = 0;
    IR_EACH_SAFE(annotation, &m->sections[IR_DECORATIONS])
        count += remove_repeated_decoration(m, annotation);
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        count += make_composite_specializable(m, inst);
    return count;
}

#include "transform/translators.h"

#include "analysis/cfg.h"

/* Keeps, for each pointer, the label of the start that all its earlier starts dominate, or NO_LAST_START. */
#define NO_LAST_START UINT32_MAX

static void note_start(ir_module *m, arena *a, map *last_starts, ir_id pointer, const ir_block *block)
{
    ir_id last = map_get(last_starts, pointer);
    bool follows =
        !last || (last != NO_LAST_START && cfg_dominates(block->function->cfg, ir_block_at(m, last), block));
    map_put(a, last_starts, pointer, follows ? block->id : NO_LAST_START);
}

static void separate(ir_module *m, ir_inst *stop)
{
    ir_builder b = ir_before(m, stop);
    ir_id pointer = ir_pointer(stop), type = ir_type_of(m, pointer);
    ir_set_operand(m, stop, IR_POINTER,
                   IR_EMIT(&b, SpvOpInBoundsPtrAccessChain, type, pointer, ir_const_u32(m, 0)));
}

void separate_lifetime_stops(ir_module *m, ir_function *function)
{
    if (!ir_may_hold(m, SpvOpLifetimeStop) || !ir_is_physical(m) || !function->first)
        return;
    arena a = arena_make(m->pool);
    const cfg *graph = cfg_of(m, function);
    map last_starts = {0};
    IR_EACH_BLOCK(block, function)
        IR_EACH(inst, &block->insts) {
            if (inst->op == SpvOpLifetimeStart) {
                note_start(m, &a, &last_starts, ir_pointer(inst), block);
                if (ir_op_of(m, ir_pointer(inst)) == SpvOpBitcast) /* llvm-spirv looks through one cast. */
                    note_start(m, &a, &last_starts, ir_source(ir_def(m, ir_pointer(inst))), block);
            }
            ir_id last = inst->op == SpvOpLifetimeStop ? map_get(&last_starts, ir_pointer(inst)) : 0;
            if (last && (last == NO_LAST_START || !cfg_dominates(graph, ir_block_at(m, last), block)))
                separate(m, inst);
        }
    arena_release(&a);
}

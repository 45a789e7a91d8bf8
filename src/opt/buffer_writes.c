#include "opt/buffer_writes.h"

#include "analysis/effects.h"

static bool may_write_buffer(pass_context *c, const ir_inst *inst, uint32_t depth);

static bool call_may_write_buffer(pass_context *c, ir_id callee, uint32_t depth)
{
    const ir_function *function = ir_function_at(c->m, callee);
    if (!opt_knows(c, callee, FUNCTION_WAS_SEARCHED)) {
        opt_set_fact(c, callee, FUNCTION_WAS_SEARCHED, true);
        bool may_write = !function->first || depth > MOST_CALL_DEPTH;
        IR_EACH_IN_FUNCTION(inst, function)
            may_write = may_write || may_write_buffer(c, inst, depth + 1);
        opt_set_fact(c, callee, FUNCTION_SPARES_BUFFERS, !may_write);
    }
    return !opt_knows(c, callee, FUNCTION_SPARES_BUFFERS);
}

/* A barrier counts, since it lets in the writes of other invocations. */
static bool may_write_buffer(pass_context *c, const ir_inst *inst, uint32_t depth)
{
    ir_module *m = c->m;
    if (inst->op == SpvOpFunctionCall)
        return call_may_write_buffer(c, ir_callee(inst), depth);
    if (inst->op == SpvOpImageWrite)
        return ir_image_of(m, ir_type_of(m, ir_accessed_image(inst))).dim == SpvDimBuffer;
    if (inst->op == SpvOpStore) {
        SpvStorageClass storage = ir_storage_at(m, ir_pointer(inst));
        return !ir_is_private_class(storage) && storage != SpvStorageClassOutput &&
               storage != SpvStorageClassWorkgroup;
    }
    return !ir_op_has(inst->op, IR_OP_TERMINATOR) && effect_of(m, inst) == EFFECT_UNKNOWN;
}

static bitset find_writing_loops(pass_context *c, const cfg *graph, const nesting *nest)
{
    bitset loops = bitset_make(&c->scratch, graph->count);
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        const ir_block *block = graph->nodes[i].block;
        bool writes = false;
        IR_EACH(inst, &block->insts)
            writes = writes || may_write_buffer(c, inst, 0);
        EACH_LOOP_AROUND(loop, nest, block)
            if (!writes || !bitset_add(loops, loop->index))
                break;
    }
    return loops;
}

map buffer_epochs(pass_context *c, const cfg *graph, const nesting *nest)
{
    bitset writing_loops = find_writing_loops(c, graph, nest);
    map epochs = {0};
    uint32_t epoch = 1;
    for (uint32_t i = 0; i < graph->reachable_count; i++) {
        epoch += bitset_has(writing_loops, i);
        IR_EACH(inst, &graph->nodes[i].block->insts) {
            epoch += may_write_buffer(c, inst, 0);
            if (inst->op == SpvOpLoad)
                map_put(&c->scratch, &epochs, inst->id, epoch);
        }
    }
    return epochs;
}

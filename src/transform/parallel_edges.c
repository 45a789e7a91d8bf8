#include "transform/translators.h"

static void list_once(ir_module *m, ir_inst *phi, ir_id predecessor)
{
    bool is_listed = false;
    for (uint32_t end = phi->count; end >= 2; end -= 2) {
        if (phi->ops[end - 1] != predecessor)
            continue;
        if (is_listed)
            ir_erase_operands(m, phi, end - 2, 2);
        is_listed = true;
    }
}

void merge_parallel_edges(ir_module *m, arena *a, ir_block *block)
{
    ir_inst *branch = ir_terminator(block);
    map seen = {0};
    IR_EACH_ID_OPERAND(i, branch) {
        ir_block *target = ir_op_of(m, branch->ops[i]) == SpvOpLabel ? ir_block_at(m, branch->ops[i]) : NULL;
        if (!target || !ir_next_in_run(m, target->insts.first, SpvOpPhi))
            continue;
        if (!map_get(&seen, target->id)) {
            map_put(a, &seen, target->id, 1);
            continue;
        }
        ir_id meeting = ir_split_edge(m, block, target)->id;
        IR_EACH_PHI(phi, m, target)
            list_once(m, phi, meeting);
    }
}

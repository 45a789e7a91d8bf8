#include "transform/equal_targets.h"

bool merge_equal_targets(ir_module *m, ir_inst *inst)
{
    if (inst->op != SpvOpBranchConditional || ir_if_true(inst) != ir_if_false(inst))
        return false;
    /* Inner blocks may break to the merge block, so a selection stays one: a switch with no case. */
    if (ir_merge_if(ir_block_of(inst), SpvOpSelectionMerge))
        ir_rewrite(m, inst, SpvOpSwitch, 0, WORDS(ir_const_u32(m, 0), ir_if_true(inst)));
    else
        ir_rewrite(m, inst, SpvOpBranch, 0, WORDS(ir_if_true(inst)));
    return true;
}

#include "transform/equal_targets.h"

void become_switch_of_one_case(ir_module *m, ir_inst *branch, ir_id target)
{
    ir_rewrite(m, branch, SpvOpSwitch, 0, WORDS(ir_const_u32(m, 0), target, 0, target));
}

bool merge_equal_targets(ir_module *m, ir_inst *inst)
{
    if (inst->op != SpvOpBranchConditional || ir_if_true(inst) != ir_if_false(inst))
        return false;
    /* Inner blocks may break to the merge block, so a selection stays one. */
    if (ir_merge_if(ir_block_of(inst), SpvOpSelectionMerge))
        become_switch_of_one_case(m, inst, ir_if_true(inst));
    else
        ir_rewrite(m, inst, SpvOpBranch, 0, WORDS(ir_if_true(inst)));
    return true;
}

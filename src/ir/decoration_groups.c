/* Replaces decoration groups with a plain decoration on each of their targets. */
#include "ir/ir.h"

static void apply_group_to_member(ir_module *m, ir_id group, ir_id type, uint32_t member)
{
    IR_EACH_ANNOTATION(annotation, m, group) {
        const ir_inst *user = annotation->user;
        if (user->op != SpvOpDecorate && user->op != SpvOpDecorateString)
            continue;
        u32_vec ops = {0};
        u32_vec_append(&m->arena, &ops, WORDS(type, member));
        u32_vec_append(&m->arena, &ops, user->ops + IR_DECORATION_KIND, user->count - 1U);
        SpvOp op = user->op == SpvOpDecorate ? SpvOpMemberDecorate : SpvOpMemberDecorateString;
        ir_insert(m, &m->sections[IR_DECORATIONS], NULL, op, 0, 0, ops.items, ops.count);
    }
}

void ir_flatten_decoration_groups(ir_module *m)
{
    ir_inst_vec spent = {0};
    IR_EACH(inst, &m->sections[IR_DECORATIONS]) {
        if (inst->op == SpvOpGroupDecorate) {
            for (uint32_t i = 1; i < inst->count; i++)
                ir_copy_decorations(m, ir_annotated(inst), inst->ops[i]);
        } else if (inst->op == SpvOpGroupMemberDecorate) {
            for (uint32_t i = 1; i < inst->count; i += 2)
                apply_group_to_member(m, ir_annotated(inst), inst->ops[i], inst->ops[i + 1]);
        } else if (inst->op != SpvOpDecorationGroup) {
            continue;
        }
        VEC_PUSH(&m->arena, &spent, inst);
    }
    VEC_EACH(i, &spent)
        ir_remove(m, spent.items[i]);
}

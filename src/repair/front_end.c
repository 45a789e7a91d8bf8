#include "repair/front_end.h"

#include "pointer/coerce.h"
#include "repair/forms.h"

typedef struct {
    bool interpolation, offsets, interlock;
    ir_inst_vec constructs, with_constants;
} needs;

/* DXC builds the result of `sign` on an unsigned matrix from signed rows. */
static bool has_mistyped_member(const ir_module *m, const ir_inst *inst)
{
    SpvOp op = ir_op_of(m, inst->type);
    for (uint32_t i = 0; (op == SpvOpTypeArray || op == SpvOpTypeStruct) && i < inst->count; i++)
        if (ir_type_of(m, inst->ops[i]) != ir_member_type(m, inst->type, i))
            return true;
    return false;
}

static bool convert_members(ir_module *m, const ir_inst_vec *constructs)
{
    VEC_EACH(i, constructs) {
        ir_inst *inst = constructs->items[i];
        ir_builder b = ir_before(m, inst);
        for (uint32_t j = 0; j < inst->count; j++)
            ir_set_operand(m, inst, j,
                           coerce_value(&b, inst, inst->ops[j], ir_member_type(m, inst->type, j)));
        m->rewrites++;
    }
    return !ir_failed(m);
}

static needs survey(const ir_module *m, const pass_settings *settings, arena *a)
{
    needs found = {0};
    IR_EACH_IN_CODE(inst, m) {
        found.interpolation |= inst->op == SpvOpExtInst && interpolates_a_copy(m, inst);
        found.interlock |= is_interlock_marker(inst);
        if (inst->op == SpvOpCompositeConstruct && has_mistyped_member(m, inst))
            VEC_PUSH(a, &found.constructs, inst);
        if (may_need_constants(inst)) {
            VEC_PUSH(a, &found.with_constants, inst);
            found.offsets |= has_illegal_offset(m, settings, inst);
        }
    }
    return found;
}

/* The steps that work from the survey's lists come before those that copy instructions. */
static bool repair(ir_module *m, const pass_settings *settings, arena *a)
{
    needs found = survey(m, settings, a);
    repair_debug_order(m, a);
    if (ir_is_from_hlsl(m)) {
        repair_volatile_built_ins(m, a);
        if (found.interlock)
            repair_interlock(m, a);
    }
    return convert_members(m, &found.constructs) && (settings->opengl || repair_descriptors(m, a)) &&
           repair_constant_operands(m, a, &found.with_constants) &&
           (!found.offsets || repair_offsets(m, settings, a)) &&
           (!found.interpolation || repair_interpolation(m, settings, a));
}

bool repair_front_end_forms(ir_module *m, const pass_settings *settings)
{
    arena scratch = arena_make(m->pool);
    bool ok = repair(m, settings, &scratch);
    arena_release(&scratch);
    return ok;
}

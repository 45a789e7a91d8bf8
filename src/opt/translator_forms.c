/* Avoids the forms that the other steps may have made, and that are valid but that a translator cannot take.
 */
#include "ir/builder.h"
#include "ir/function.h"
#include "ir/types.h"
#include "opt/steps.h"
#include "transform/lifetime_stops.h"
#include "transform/phi_order.h"

/* SPIRV-Cross leaves out a return of OpUndef, and GLSL refuses a function that has none left. */
static void define_returned_value(optimizer *o, ir_inst *last)
{
    ir_id type = ir_type_of(o->m, last->ops[0]);
    if (ir_op_of(o->m, last->ops[0]) == SpvOpUndef && opt_is_plain_type(o, type) &&
        !ir_is_pointer(o->m, type))
        ir_set_operand(o->m, last, 0, ir_const_null(o->m, type));
}

/* LLVM wants a phi to list a predecessor once for each edge, SPIR-V once in all, and llvm-spirv does not make
 * up the difference. So where several cases lead to a phi, they first meet in a block of their own. */
static void join_repeated_edges(optimizer *o, ir_block *block)
{
    ir_module *m = o->m;
    ir_inst *branch = ir_terminator(block);
    IR_EACH_ID_OPERAND(i, branch) {
        ir_block *target = i ? ir_block_at(m, branch->ops[i]) : NULL;
        if (!target || !ir_next_in_run(m, target->insts.first, SpvOpPhi))
            continue;
        if (opt_mark(o, target->id) != block->id) {
            opt_set_mark(o, target->id, block->id);
            continue;
        }
        ir_builder b = ir_at_end(m, ir_add_block(m, block->function, block));
        IR_EMIT(&b, SpvOpBranch, 0, target->id);
        opt_redirect(m, branch, target->id, b.block->id);
        ir_rename_predecessor(m, target, block->id, b.block->id);
    }
}

void opt_avoid_translator_faults(optimizer *o, ir_function *function)
{
    opt_begin_step(o);
    IR_EACH_BLOCK(block, function) {
        ir_inst *last = ir_terminator(block);
        if (last->op == SpvOpReturnValue && o->is_structured)
            define_returned_value(o, last);
        else if (last->op == SpvOpSwitch && !o->is_structured)
            join_repeated_edges(o, block);
    }
    order_loop_phis(o->m, function);
    separate_lifetime_stops(o->m, function);
}

/* Pointers that go where the inference cannot follow, or come from there. */
#include "lower/generic/flow_builder.h"

#include "analysis/addresses.h"

static void escape(flow_builder *f, ir_id id)
{
    uint32_t node = builder_node(f, id);
    if (node)
        memory_escape(&f->memory, node);
}

/* An address that is more than compared or subtracted may become a pointer again. */
void builder_expose(flow_builder *f, const ir_inst *conversion)
{
    IR_EACH_USE(use, f->m, conversion->id) {
        const ir_inst *user = use->user;
        bool is_difference = user->op == SpvOpISub && ir_op_of(f->m, ir_right(user)) == SpvOpConvertPtrToU;
        if (is_difference || ir_is_debug_info(f->m, user) ||
            (ir_class(user) == GRAMMAR_CLASS_RELATIONAL && user->op != SpvOpSelect))
            continue;
        escape(f, ir_source(conversion));
        if (builder_is_generic(f, ir_source(conversion)))
            builder_add_step(f, CELL_POOL, builder_cell(f, ir_source(conversion)), false);
        return;
    }
}

void builder_from_integer(flow_builder *f, const ir_inst *inst)
{
    ir_id source = address_source(f->m, ir_source(inst));
    escape(f, inst->id);
    builder_flow_to_result(f, source ? builder_cell(f, source) : IN_UNKNOWN, true);
    if (!source && generic_reaches(f->g, ir_pointee_of(f->m, inst->id)))
        builder_add_step(f, CELL_POOL, IN_UNKNOWN, false);
}

/* Code that we cannot see gets the operands as they are, and may do anything with them. */
void builder_escape(flow_builder *f, const ir_inst *inst)
{
    bool reaches = generic_reaches(f->g, inst->type);
    escape(f, inst->id);
    builder_flow_to_result(f, IN_UNKNOWN, false);
    IR_EACH_ID_OPERAND(i, inst) {
        if (ir_op_of(f->m, inst->ops[i]) == SpvOpFunction)
            continue;
        escape(f, inst->ops[i]);
        reaches |= generic_reaches(f->g, ir_type_of(f->m, inst->ops[i]));
    }
    if (reaches) {
        builder_add_step(f, CELL_POOL, IN_UNKNOWN, false);
        f->g->needs_generic = true;
    }
}

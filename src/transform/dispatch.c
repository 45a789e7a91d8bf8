#include "transform/dispatch.h"

#include "transform/derivatives.h"

static ir_id condition_of(ir_builder *b, ir_id selector, dispatch_case *c)
{
    if (!c->condition) {
        ir_id tag = ir_const_u32(b->m, c->tag);
        c->condition = IR_EMIT(b, SpvOpIEqual, ir_type_bool(b->m), selector, tag);
    }
    return c->condition;
}

static ir_id emit_copy(ir_builder *b, const ir_inst *inst, dispatch_case *c)
{
    c->copy = ir_insert_copy(b->m, &b->block->insts, b->before, inst, inst->id ? ir_new_id(b->m) : 0, NULL);
    if (inst->id)
        ir_copy_annotations(b->m, inst->id, c->copy->id);
    return c->copy->id;
}

static ir_id run_all_and_select(ir_builder *b, const ir_inst *inst, ir_id selector, dispatch_case *cases,
                                uint32_t count)
{
    ir_id result = 0;
    for (uint32_t i = 0; i < count; i++) {
        ir_id condition = condition_of(b, selector, &cases[i]), value = emit_copy(b, inst, &cases[i]);
        /* Or SPIRV-Cross would write the instruction inside ?:, where it has no derivatives. */
        value = IR_EMIT(b, SpvOpCopyObject, inst->type, value);
        ir_copy_precision(b->m, inst->id, value);
        result = result ? ir_select(b, condition, value, result) : value;
        ir_copy_precision(b->m, inst->id, result);
    }
    return result;
}

static void begin_switch(ir_builder *b, ir_choice *choice, ir_id selector, const dispatch_case *cases,
                         uint32_t count)
{
    uint32_t *tags = ARENA_ARRAY(&b->m->arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++)
        tags[i] = selector ? cases[i].tag : i;
    if (!selector) {
        selector = ir_const_u32(b->m, 0);
        for (uint32_t i = 1; i < count; i++)
            selector = ir_select(b, cases[i].condition, ir_const_u32(b->m, i), selector);
    }
    ir_begin_switch(b, choice, selector, tags, count);
}

static ir_id run_one(ir_builder *b, const ir_inst *inst, ir_id selector, dispatch_case *cases, uint32_t count)
{
    ir_choice choice;
    if (count == 2)
        ir_begin_if(b, &choice, condition_of(b, selector, &cases[0]));
    else
        begin_switch(b, &choice, selector, cases, count);
    for (uint32_t i = 0; i < count; i++)
        ir_end_arm(b, &choice, emit_copy(b, inst, &cases[i]));
    return ir_end_choice(b, &choice, ir_has_value(b->m, inst) ? inst->type : 0);
}

void dispatch(ir_module *m, ir_inst *inst, ir_id selector, dispatch_case *cases, uint32_t count)
{
    ir_builder b = ir_before(m, inst);
    ir_id result = derivatives_are_implicit(m, inst) ? run_all_and_select(&b, inst, selector, cases, count)
                                                     : run_one(&b, inst, selector, cases, count);
    if (result) {
        ir_copy_precision(m, inst->id, result);
        ir_copy_decoration(m, inst->id, result, SpvDecorationNonUniform);
        ir_replace_uses(m, inst->id, result);
    }
    ir_remove(m, inst);
}

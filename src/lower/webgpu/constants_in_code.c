#include "lower/webgpu/constants_in_code.h"

#include "lower/webgpu/webgpu.h"

/* `marks` has the constants that move. */
typedef struct {
    pass_context *c;
    scalar_maker *make_scalar;
    ir_builder b;
    map values; /* In the current function, by constant. */
} mover;

static ir_id emit_constant(mover *k, const ir_inst *constant)
{
    ir_module *m = k->c->m;
    if (constant->op == SpvOpConstant)
        return k->make_scalar(k->c, &k->b, constant);
    bool is_operation = constant->op == SpvOpSpecConstantOp;
    u32_vec ops = {0};
    for (uint32_t i = is_operation; i < constant->count; i++)
        VEC_PUSH(&k->c->scratch, &ops,
                 ir_is_id(constant, i) ? ir_renamed(&k->values, constant->ops[i]) : constant->ops[i]);
    for (uint32_t i = 1; ir_is_replicate(constant) && i < ir_member_count(m, constant->type); i++)
        VEC_PUSH(&k->c->scratch, &ops, ir_renamed(&k->values, ir_source(constant)));
    SpvOp op = is_operation ? (SpvOp)ir_spec_opcode(constant) : SpvOpCompositeConstruct;
    return ir_emit(&k->b, op, constant->type, ops.items, ops.count);
}

static ir_id value_of(mover *k, ir_id wanted)
{
    pass_context *c = k->c;
    u32_vec stack = {0};
    VEC_PUSH(&c->scratch, &stack, wanted);
    while (stack.count) {
        const ir_inst *constant = ir_def(c->m, VEC_LAST(&stack));
        uint32_t waiting = stack.count;
        IR_EACH_ID_OPERAND(i, constant)
            if (pass_mark(c, constant->ops[i]) && !map_get(&k->values, constant->ops[i]))
                VEC_PUSH(&c->scratch, &stack, constant->ops[i]);
        if (stack.count > waiting)
            continue;
        if (!map_get(&k->values, constant->id))
            map_put(&c->scratch, &k->values, constant->id, emit_constant(k, constant));
        stack.count--;
    }
    return map_get(&k->values, wanted);
}

static void replace_in_function(mover *k, const ir_function *function)
{
    ir_module *m = k->c->m;
    k->values = (map){0};
    k->b = at_start_of(m, function);
    IR_EACH_IN_FUNCTION(inst, function)
        IR_EACH_ID_OPERAND(i, inst)
            if (pass_mark(k->c, inst->ops[i]) && !ir_is_debug(m, inst))
                ir_set_operand(m, inst, i, value_of(k, inst->ops[i]));
}

void move_constants_into_code(pass_context *c, bool (*is_moved)(const ir_module *m, const ir_inst *constant),
                              scalar_maker *make_scalar)
{
    ir_module *m = c->m;
    pass_clear_scratch(c);
    ir_inst_vec moved = {0};
    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        if (!ir_is_constant(global))
            continue;
        bool moves = is_moved(m, global);
        for (uint32_t i = 0; moved.count && i < global->count; i++)
            moves |= ir_is_id(global, i) && pass_mark(c, global->ops[i]);
        if (moves) {
            pass_set_mark(c, global->id, 1);
            VEC_PUSH(&c->scratch, &moved, global);
        }
    }
    VEC_EACH(i, &moved) {
        ir_inst_vec users = ir_users(m, &c->scratch, moved.items[i]->id);
        VEC_EACH(j, &users)
            if (users.items[j]->op == SpvOpVariable)
                store_initializer(c, users.items[j]);
    }
    mover k = {.c = c, .make_scalar = make_scalar};
    IR_EACH_FUNCTION(function, m)
        if (moved.count && function->first)
            replace_in_function(&k, function);
    for (uint32_t i = moved.count; i--;)
        if (!ir_is_needed(m, moved.items[i]->id))
            ir_discard(m, moved.items[i]);
    m->rewrites += moved.count;
}

/* Simplifies the signature of a function whose callers are all known. A parameter that is unused, or
 * always the same constant, goes, as does an unused result. Front ends pass arguments through locals, which
 * keeps those from being promoted:
 *
 *   Before:  OpStore %t %x                       After:  OpStore %t %x
 *            OpFunctionCall %void %f %t                  %a = OpLoad %t
 *                                                        %b = OpFunctionCall %float %f %a
 *                                                        OpStore %t %b        ; If %f writes to it.
 *
 * Leaves: pointers that may alias at some call, and all those of kernels, whose addresses may escape. */
#include "analysis/pointer_uses.h"
#include "opt/constants.h"

enum { MOST_SCALARS = 64 }; /* In a value that is passed. */

typedef enum { PASS_AS_IT_IS, PASS_NOTHING, PASS_VALUE, PASS_AND_RETURN_VALUE } passing;

typedef struct {
    pass_context *c;
    ir_function *function;
    ir_inst_vec calls, params;
    passing *ways;
    ir_id returned; /* The type of the parameter that becomes the result, or 0. */
} signature;

static uint64_t count_scalars(const ir_module *m, ir_id type)
{
    uint64_t count = ir_member_count(m, type), sum = 0;
    if (ir_op_of(m, type) != SpvOpTypeStruct) {
        bool is_composite = ir_member_type(m, type, 0);
        sum = !is_composite ? 1 : count ? count * count_scalars(m, ir_member_type(m, type, 0)) : UINT32_MAX;
    }
    for (uint32_t i = 0; ir_op_of(m, type) == SpvOpTypeStruct && i < count && sum <= MOST_SCALARS; i++)
        sum += count_scalars(m, ir_member_type(m, type, i));
    return sum <= MOST_SCALARS ? sum : MOST_SCALARS + 1;
}

static bool is_local_pointer(const ir_module *m, ir_id id)
{
    return ir_storage_at(m, id) == SpvStorageClassFunction;
}

/* Whether each call's pointers to locals are to different variables. Two parameters might be to one. */
static bool are_pointers_apart(signature *s)
{
    pass_context *c = s->c;
    VEC_EACH(i, &s->calls) {
        const ir_inst *call = s->calls.items[i];
        uint32_t parameters = 0;
        for (uint32_t k = 1; k < call->count; k++) {
            SpvOp op = ir_op_of(c->m, call->ops[k]);
            if (!is_local_pointer(c->m, call->ops[k]))
                continue;
            parameters += op == SpvOpFunctionParameter;
            if (parameters > 1 || (op != SpvOpVariable && op != SpvOpFunctionParameter) ||
                pass_mark(c, call->ops[k]) == call->id)
                return false;
            pass_set_mark(c, call->ops[k], call->id);
        }
    }
    return true;
}

static ir_id common_constant(const signature *s, uint32_t i)
{
    ir_id first = s->calls.items[0]->ops[1 + i];
    VEC_EACH(k, &s->calls)
        if (s->calls.items[k]->ops[1 + i] != first)
            return 0;
    return opt_is_constant(s->c->m, first) ? first : 0;
}

/* The callee may write only for other callers, but the result would be stored for all. */
static bool gets_non_writable(const signature *s, uint32_t i)
{
    VEC_EACH(k, &s->calls)
        if (ir_find_decoration(s->c->m, s->calls.items[k]->ops[1 + i], SpvDecorationNonWritable))
            return true;
    return false;
}

static passing choose_for_pointer(signature *s, uint32_t index)
{
    pass_context *c = s->c;
    ir_inst *param = s->params.items[index];
    ir_id type = ir_pointee(c->m, param->type);
    pointer_uses derived = pointer_uses_of(c->m, &c->scratch, param, false);
    pointer_usage usage = pointer_usage_of(c->m, &derived);
    if (usage.escapes || !is_plain_type(c->m, type) || count_scalars(c->m, type) > MOST_SCALARS ||
        decorations_of(c->m, param->id) & ~(unsigned)DECOR_RELAXED)
        return PASS_AS_IT_IS;
    for (uint32_t i = 1; i < derived.pointers.count; i++)
        for (uint32_t k = 1; k < derived.pointers.items[i]->count; k++)
            if (!opt_is_constant(c->m, derived.pointers.items[i]->ops[k]))
                return PASS_AS_IT_IS;
    if (!usage.writes)
        return PASS_VALUE;
    if (s->returned || ir_has_value(c->m, s->function->def) || gets_non_writable(s, index))
        return PASS_AS_IT_IS;
    s->returned = type;
    return PASS_AND_RETURN_VALUE;
}

/* Says whether anything is to change. */
static bool choose(signature *s)
{
    ir_module *m = s->c->m;
    bool may_copy = s->c->is_structured && !ir_is_kernel(m) && are_pointers_apart(s), changes = false;
    VEC_EACH(i, &s->params) {
        const ir_inst *param = s->params.items[i];
        if (!ir_is_needed(m, param->id) || common_constant(s, i))
            s->ways[i] = PASS_NOTHING;
        else if (may_copy && is_local_pointer(m, param->id))
            s->ways[i] = choose_for_pointer(s, i);
        changes |= s->ways[i] != PASS_AS_IT_IS;
    }
    return changes;
}

static void return_local(signature *s, ir_id local)
{
    ir_module *m = s->c->m;
    IR_EACH_BLOCK(block, s->function) {
        if (ir_terminator(block)->op != SpvOpReturn)
            continue;
        ir_builder b = ir_before(m, ir_terminator(block));
        ir_id value = ir_load(&b, local);
        ir_rewrite(m, ir_terminator(block), SpvOpReturnValue, 0, &value, 1);
    }
    ir_set_type(m, s->function->def, s->returned);
    ir_copy_precision(m, local, s->function->def->id);
}

static void change_parameter(signature *s, uint32_t i)
{
    ir_module *m = s->c->m;
    ir_inst *param = s->params.items[i];
    if (s->ways[i] == PASS_NOTHING) {
        ir_id constant = common_constant(s, i);
        if (constant && ir_is_needed(m, param->id)) {
            ir_inst_vec users = ir_users(m, &s->c->scratch, param->id);
            VEC_EACH(k, &users)
                if (ir_is_debug_op(m, users.items[k], DEBUG_OP(Declare)))
                    ir_set_operand(m, users.items[k], IR_EXT_OPCODE, DEBUG_OP(Value));
            ir_replace_uses(m, param->id, constant);
        }
        ir_discard(s->c->m, param);
        return;
    }
    ir_id type = ir_pointee(m, param->type), local = add_local(s->c->m, s->function, type);
    ir_copy_precision(m, param->id, local);
    ir_replace_uses(m, param->id, local);
    ir_set_type(m, param, type);
    ir_builder b = ir_after(m, param);
    ir_store(&b, local, param->id);
    if (s->ways[i] == PASS_AND_RETURN_VALUE)
        return_local(s, local);
}

static void change_call(const signature *s, ir_inst *call)
{
    ir_module *m = s->c->m;
    ir_builder before = ir_before(m, call), after = ir_after(m, call);
    u32_vec ops = {0};
    ir_id target = 0;
    VEC_PUSH(&s->c->scratch, &ops, ir_callee(call));
    VEC_EACH(i, &s->params) {
        ir_id argument = call->ops[1 + i];
        if (s->ways[i] != PASS_NOTHING)
            VEC_PUSH(&s->c->scratch, &ops,
                     s->ways[i] == PASS_AS_IT_IS ? argument : ir_load(&before, argument));
        target = s->ways[i] == PASS_AND_RETURN_VALUE ? argument : target;
    }
    ir_rewrite(m, call, SpvOpFunctionCall, s->function->def->type, ops.items, ops.count);
    if (target) {
        ir_copy_precision(m, s->function->def->id, call->id);
        ir_store(&after, target, call->id);
    }
    opt_set_fact(s->c, ir_function_of(call)->def->id, FUNCTION_IS_SETTLED, false);
}

static bool is_result_unused(const signature *s)
{
    VEC_EACH(i, &s->calls)
        if (ir_first_use(s->c->m, s->calls.items[i]->id) ||
            ir_has_decorations(s->c->m, s->calls.items[i]->id))
            return false;
    return ir_has_value(s->c->m, s->function->def) && !ir_has_decorations(s->c->m, s->function->def->id);
}

static void drop_result(signature *s)
{
    ir_module *m = s->c->m;
    IR_EACH_BLOCK(block, s->function)
        if (ir_terminator(block)->op == SpvOpReturnValue)
            ir_rewrite(m, ir_terminator(block), SpvOpReturn, 0, NULL, 0);
    ir_set_type(m, s->function->def, ir_type_void(m));
}

static bool find_calls(signature *s)
{
    ir_module *m = s->c->m;
    IR_EACH_USE(use, m, s->function->def->id) {
        if (use->user->op != SpvOpFunctionCall)
            continue;
        if (!opt_call_fits(m, use->user))
            return false;
        VEC_PUSH(&s->c->scratch, &s->calls, use->user);
    }
    return s->calls.count;
}

static void simplify_signature(pass_context *c, ir_function *function)
{

    signature s = {.c = c, .function = function};
    IR_EACH_PARAM(param, function)
        VEC_PUSH(&c->scratch, &s.params, param);
    s.ways = ARENA_ARRAY(&c->scratch, passing, s.params.count);
    if (!find_calls(&s))
        return;
    bool drops_result = is_result_unused(&s);
    if (drops_result)
        drop_result(&s);
    if (!choose(&s) && !drops_result)
        return;
    VEC_EACH(i, &s.params)
        if (s.ways[i] != PASS_AS_IT_IS)
            change_parameter(&s, i);
    VEC_EACH(i, &s.calls)
        change_call(&s, s.calls.items[i]);

    ir_update_signature(c->m, &c->scratch, function);
}

const pass pass_signatures = {
    {"signatures", NULL, "drops unused parameters and results, and passes small locals by value"},
    .run_on_function = simplify_signature,
    .phases = PHASE_SIGNATURE,
};

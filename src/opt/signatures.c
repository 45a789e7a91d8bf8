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

enum { MOST_SCALARS = 64 }; /* In a value that is passed and returned. */

typedef enum { PASS_AS_IT_IS, PASS_NOTHING, PASS_VALUE, PASS_AND_RETURN_VALUE } passing;

typedef struct {
    pass_context *c;
    ir_function *function;
    ir_inst_vec calls, params;
    passing *ways;
    bool had_result;
    u32_vec
        returned; /* The locals that stand for the parameters that are written, which follow any result. */
} signature;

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
    if (usage.escapes || !is_plain_type(c->m, type) || count_scalars(c->m, type) == UINT32_MAX ||
        decorations_of(c->m, param->id) & ~(unsigned)DECOR_RELAXED)
        return PASS_AS_IT_IS;
    for (uint32_t i = 1; i < derived.pointers.count; i++)
        for (uint32_t k = 1; k < derived.pointers.items[i]->count; k++)
            if (!opt_is_constant(c->m, derived.pointers.items[i]->ops[k]))
                return PASS_AS_IT_IS;
    if (!usage.writes)
        return PASS_VALUE;
    const ir_inst *def = s->function->def;
    bool takes_company =
        !ir_has_value(c->m, def) ||
        (is_plain_type(c->m, def->type) && !(decorations_of(c->m, def->id) & ~(unsigned)DECOR_RELAXED));
    if (!takes_company || count_scalars(c->m, type) > MOST_SCALARS || gets_non_writable(s, index))
        return PASS_AS_IT_IS;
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

/* Several results go in a struct. */
static void return_locals(signature *s)
{
    ir_module *m = s->c->m;
    ir_inst *def = s->function->def;
    uint32_t count = s->had_result + s->returned.count;
    ir_id *members = ARENA_ARRAY(&s->c->scratch, ir_id, count);
    members[0] = def->type;
    VEC_EACH(i, &s->returned)
        members[s->had_result + i] = ir_pointee_of(m, s->returned.items[i]);
    ir_set_type(m, def, count == 1 ? members[0] : ir_intern(m, SpvOpTypeStruct, 0, members, count));
    ir_undecorate(m, def->id, SpvDecorationRelaxedPrecision);
    if (count == 1)
        ir_copy_precision(m, s->returned.items[0], def->id);

    IR_EACH_BLOCK(block, s->function) {
        ir_inst *last = ir_terminator(block);
        if (!ir_is_return(last))
            continue;
        ir_builder b = ir_before(m, last);
        members[0] = ir_word(last, IR_RETURNED_VALUE);
        VEC_EACH(i, &s->returned)
            members[s->had_result + i] = ir_load(&b, s->returned.items[i]);
        ir_id value = count == 1 ? members[0] : ir_construct(&b, def->type, members, count);
        ir_rewrite(m, last, SpvOpReturnValue, 0, &value, 1);
    }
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
        VEC_PUSH(&s->c->scratch, &s->returned, local);
}

/* The call already has the type of the struct. */
static void take_first_result(ir_builder *after, ir_inst *call, ir_id type)
{
    ir_module *m = after->m;
    ir_id result = IR_EMIT(after, SpvOpCompositeExtract, type, call->id, 0);
    ir_replace_uses(m, call->id, result);
    ir_set_operand(m, ir_def(m, result), IR_COMPOSITE, call->id);
    ir_copy_decorations(m, call->id, result);
    ir_undecorate(m, call->id, SpvDecorationRelaxedPrecision);
    ir_undecorate(m, call->id, SpvDecorationNonUniform);
}

static void change_call(const signature *s, ir_inst *call)
{
    ir_module *m = s->c->m;
    ir_builder before = ir_before(m, call), after = ir_after(m, call);
    u32_vec ops = {0}, targets = {0};
    VEC_PUSH(&s->c->scratch, &ops, ir_callee(call));
    VEC_EACH(i, &s->params) {
        ir_id argument = call->ops[1 + i];
        if (s->ways[i] != PASS_NOTHING)
            VEC_PUSH(&s->c->scratch, &ops,
                     s->ways[i] == PASS_AS_IT_IS ? argument : ir_load(&before, argument));
        if (s->ways[i] == PASS_AND_RETURN_VALUE)
            VEC_PUSH(&s->c->scratch, &targets, argument);
    }
    ir_id old_type = call->type;
    ir_rewrite(m, call, SpvOpFunctionCall, s->function->def->type, ops.items, ops.count);
    if (s->had_result && targets.count)
        take_first_result(&after, call, old_type);
    VEC_EACH(i, &targets) {
        uint32_t member = s->had_result + i;
        ir_id value =
            s->had_result + targets.count == 1 ? call->id : ir_extract(&after, call->id, &member, 1);
        ir_copy_precision(m, s->returned.items[i], value);
        ir_store(&after, targets.items[i], value);
    }
    opt_unsettle(s->c, call);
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

static void simplify_signature(pass_context *c, ir_function *function)
{
    signature s = {.c = c, .function = function};
    IR_EACH_PARAM(param, function)
        VEC_PUSH(&c->scratch, &s.params, param);
    s.ways = ARENA_ARRAY(&c->scratch, passing, s.params.count);
    s.calls = opt_calls_to(c, function);
    if (!s.calls.count)
        return;
    bool drops_result = is_result_unused(&s);
    if (drops_result)
        drop_result(&s);
    if (!choose(&s) && !drops_result)
        return;
    s.had_result = ir_has_value(c->m, function->def);
    VEC_EACH(i, &s.params)
        if (s.ways[i] != PASS_AS_IT_IS)
            change_parameter(&s, i);
    if (s.returned.count)
        return_locals(&s);
    VEC_EACH(i, &s.calls)
        change_call(&s, s.calls.items[i]);

    ir_update_signature(c->m, &c->scratch, function);
}

const pass pass_signatures = {
    {"signatures", NULL, "drops unused parameters and results, and passes locals by value"},
    .run_on_function = simplify_signature,
    .phases = PHASE_SIGNATURE,
};

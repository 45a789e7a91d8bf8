/* Splits the aggregate parameters and the result of a function whose callers are all known, to the members
 * that are used. What fills the other members can then go, and with it inputs and bindings.
 *
 *   Before:  float light(Surface s)       After:  float light(vec3 position, vec3 normal)
 *
 * Leaves: kernels, and an aggregate that is used whole. */
#include "opt/used_members.h"

enum { MOST_MEMBERS = 64, MOST_PARAMETERS = 128 };

static void split_parameter(pass_context *c, const ir_inst_vec *calls, ir_inst *param)
{
    ir_module *m = c->m;
    used_members used = {.c = c, .type = param->type};
    if (!is_plain_type(m, param->type) || !find_used_members(&used, param->id))
        return;
    uint32_t count = used_member_count(&used), index = ir_argument_index(param);
    if (!count || count > MOST_MEMBERS || calls->items[0]->count + count > MOST_PARAMETERS)
        return;

    VEC_EACH(k, calls) {
        ir_inst *call = calls->items[k];
        ir_builder b = ir_before(m, call);
        u32_vec ops = {0};
        u32_vec_append(&c->scratch, &ops, call->ops, index);
        for (uint32_t i = 0; i < count; i++)
            VEC_PUSH(&c->scratch, &ops, extract_used_member(&b, &used, i, call->ops[index]));
        u32_vec_append(&c->scratch, &ops, call->ops + index + 1, call->count - index - 1);
        ir_rewrite(m, call, SpvOpFunctionCall, call->type, ops.items, ops.count);
    }
    ir_id members[MOST_MEMBERS];
    for (uint32_t i = 0; i < count; i++) {
        members[i] = ir_add_param(m, ir_function_of(param), param, used_member_type(&used, i));
        ir_copy_precision(m, param->id, members[i]);
    }
    replace_used_members(&used, members);
    ir_discard(m, param);
}

static void return_members(const used_members *used, ir_function *function)
{
    ir_module *m = used->c->m;
    uint32_t count = used_member_count(used);
    ir_id members[MOST_MEMBERS] = {0};
    for (uint32_t i = 0; i < count; i++)
        members[i] = used_member_type(used, i);
    ir_id type = count == 1 ? members[0] : ir_intern(m, SpvOpTypeStruct, 0, members, count);
    IR_EACH_BLOCK(block, function) {
        ir_inst *last = ir_terminator(block);
        if (last->op != SpvOpReturnValue)
            continue;
        ir_builder b = ir_before(m, last);
        for (uint32_t i = 0; i < count; i++)
            members[i] = extract_used_member(&b, used, i, ir_returned_value(last));
        ir_set_operand(m, last, IR_RETURNED_VALUE,
                       count == 1 ? members[0] : ir_construct(&b, type, members, count));
    }
    ir_set_type(m, function->def, type);
}

static void take_members(used_members *used, ir_inst *call, ir_id type)
{
    ir_module *m = used->c->m;
    find_used_members(used, call->id);
    ir_detach(m, call->id);
    ir_builder b = ir_after(m, call);
    ir_set_type(m, call, type);
    ir_id members[MOST_MEMBERS];
    uint32_t count = used_member_count(used);
    for (uint32_t i = 0; i < count; i++)
        members[i] = count == 1 ? call->id : ir_extract(&b, call->id, &i, 1);
    replace_used_members(used, members);
}

static void narrow_result(pass_context *c, const ir_inst_vec *calls, ir_function *function)
{
    used_members used = {.c = c, .type = function->def->type};
    if (!is_plain_type(c->m, used.type))
        return;
    VEC_EACH(i, calls)
        if (!find_used_members(&used, calls->items[i]->id))
            return;
    if (!uses_only_part(&used) || used_member_count(&used) > MOST_MEMBERS)
        return;
    return_members(&used, function);
    used.uses.count = used.between.count = 0;
    VEC_EACH(i, calls)
        take_members(&used, calls->items[i], function->def->type);
}

static void split_signature(pass_context *c, ir_function *function)
{
    ir_inst_vec calls = opt_calls_to(c, function), params = {0};
    if (!calls.count)
        return;
    uint64_t edits = c->m->edits;
    IR_EACH_PARAM(param, function)
        VEC_PUSH(&c->scratch, &params, param);
    VEC_EACH(i, &params)
        split_parameter(c, &calls, params.items[i]);
    narrow_result(c, &calls, function);
    if (edits == c->m->edits)
        return;
    ir_update_signature(c->m, &c->scratch, function);
    VEC_EACH(i, &calls)
        opt_unsettle(c, calls.items[i]);
}

const pass pass_split_signatures = {
    {"split-signatures", NULL, "splits aggregate parameters and results to the members that are used"},
    .applies = is_shader,
    .run_on_function = split_signature,
    .phases = PHASE_SIGNATURE,
};

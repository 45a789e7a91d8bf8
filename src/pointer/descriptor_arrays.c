#include "pointer/descriptor_arrays.h"

#include "analysis/host_changes.h"
#include "transform/descriptors.h"

enum { MOST_ELEMENTS = 4096 };

bool has_fixed_length(const ir_module *m, const ir_inst *variable)
{
    ir_id type = ir_pointee(m, variable->type);
    return ir_op_of(m, type) == SpvOpTypeArray && ir_member_count(m, type);
}

static void choose_element(ir_module *m, ir_inst *chain, uint32_t count)
{
    ir_builder b = ir_before(m, chain);
    ir_id index = ir_chain_index(chain), chosen = 0;
    for (uint32_t i = count; i--;) {
        ir_id constant = ir_const_bits(m, ir_type_of(m, index), i),
              element = ir_access_chain(&b, ir_base(chain), &constant, 1);
        ir_id is_this = chosen ? IR_EMIT(&b, SpvOpIEqual, ir_type_bool(m), index, constant) : 0;
        chosen =
            chosen ? IR_EMIT(&b, SpvOpSelect, ir_type_of(m, element), is_this, element, chosen) : element;
    }
    ir_set_operand(m, chain, IR_BASE, chosen);
    ir_erase_operands(m, chain, IR_CHAIN_INDEX, 1);
    m->rewrites++;
}

void expand_descriptor_indices(pass_context *c, ir_inst *variable)
{
    ir_module *m = c->m;
    uint32_t count = ir_member_count(m, ir_pointee(m, variable->type)), index;
    if (count > MOST_ELEMENTS) {
        ir_error(m, DIAG_LIMIT, variable, "an array of descriptors that is taken apart may have at most %d",
                 MOST_ELEMENTS);
        return;
    }
    for (const ir_use *use = ir_first_use(m, variable->id); use;) {
        ir_inst *alias = use->user;
        bool is_alias = alias->op == SpvOpCopyObject || (ir_is_access_chain(alias) && alias->count == 1);
        if (is_alias)
            ir_replace(m, alias, variable->id);
        use = is_alias ? ir_first_use(m, variable->id) : use->next;
    }
    ir_inst_vec users = ir_users(m, &c->scratch, variable->id);
    VEC_EACH(i, &users) {
        ir_inst *chain = users.items[i];
        if (ir_is_access_chain(chain) &&
            !(ir_const_u32_value(m, ir_chain_index(chain), &index) && index < count))
            choose_element(m, chain, count);
    }
}

static ir_id element_variable(pass_context *c, const ir_inst *array, u32_vec *elements, uint32_t i)
{
    if (elements->items[i])
        return elements->items[i];
    elements->items[i] =
        add_descriptor_like(c->m, array, ir_member_type(c->m, ir_pointee(c->m, array->type), 0),
                            arena_printf(&c->scratch, "[%u]", i));
    resource_origin origin = origin_of_resource(c->m, array->id);
    origin.element += i;
    origin.array_length = elements->count;
    origin.attachment_index += origin.is_input_attachment ? i : 0;
    set_resource_origin(c->m, elements->items[i], origin);
    return elements->items[i];
}

u32_vec split_descriptor_array(pass_context *c, ir_inst *variable, bool keeps_all)
{
    ir_module *m = c->m;
    uint32_t count = ir_member_count(m, ir_pointee(m, variable->type));
    u32_vec elements = {ARENA_ARRAY(&c->arena, ir_id, count), count, count};
    for (uint32_t i = 0; keeps_all && i < count; i++)
        element_variable(c, variable, &elements, i);
    ir_inst_vec users = ir_users(m, &c->scratch, variable->id);
    VEC_EACH(i, &users) {
        ir_inst *user = users.items[i];
        uint32_t index = 0;
        if (ir_is_access_chain(user) && ir_const_u32_value(m, ir_chain_index(user), &index)) {
            ir_set_operand(m, user, IR_BASE, element_variable(c, variable, &elements, index));
            ir_erase_operands(m, user, IR_CHAIN_INDEX, 1);
            if (user->count == 1)
                ir_replace(m, user, elements.items[index]);
        } else if (ir_op_has(user->op, IR_OP_ANNOTATION)) {
            ir_remove(m, user); /* A CounterBuffer. */
        } else if (user->op != SpvOpEntryPoint && !ir_is_debug_info(m, user)) {
            ir_error(m, DIAG_ILLEGAL, user,
                     "an array of descriptors that is used whole cannot be taken apart");
            return elements;
        }
    }
    ir_discard(m, variable);
    m->rewrites++;
    return elements;
}

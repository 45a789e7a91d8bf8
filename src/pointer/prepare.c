#include "pointer/prepare.h"

#include "pointer/forms.h"

static bool may_need_preparing(const ir_inst *inst)
{
    return inst->op == SpvOpImageTexelPointer || inst->op == SpvOpCopyMemory;
}

void prepare_accesses(const policy *p)
{
    ir_module *m = p->m;
    ir_inst_vec insts = ir_find_insts(m, &m->arena, may_need_preparing);
    VEC_EACH(i, &insts) {
        ir_inst *inst = insts.items[i];
        ir_builder b = ir_before(m, inst);
        ir_id image = ir_accessed_image(inst);
        if (inst->op == SpvOpCopyMemory && policy_leaves(p, ir_pointee_of(m, ir_copy_source(inst))))
            ir_expand_access(m, inst);
        else if (inst->op == SpvOpImageTexelPointer &&
                 policy_is_holder(p, ir_storage_at(m, image), ir_pointee_of(m, image)))
            ir_set_operand(m, inst, IR_ACCESSED_IMAGE, ir_load(&b, image));
    }
}

/* What has to change for one array type. */
typedef struct {
    ir_inst_vec types;  /* Function types, and pointer types for copies. */
    ir_inst_vec values; /* Of the array type. */
    ir_inst_vec chains; /* Into copies. */
} array_uses;

static bool is_only_loaded(const ir_module *m, ir_id pointer)
{
    IR_EACH_USE(use, m, pointer)
        if (use->user->op != SpvOpLoad && !ir_is_debug_info(m, use->user))
            return false;
    return true;
}

static bool add_copy_pointer(const ir_module *m, arena *a, const ir_inst *pointer, array_uses *uses)
{
    if (pointer->op != SpvOpVariable && pointer->op != SpvOpFunctionParameter)
        return false;
    IR_EACH_USE(use, m, pointer->id) {
        ir_inst *user = use->user;
        if (ir_is_access_chain(user) && user->count > 1 && is_only_loaded(m, user->id))
            VEC_PUSH(a, &uses->chains, user);
        else if (user->op != SpvOpLoad && user->op != SpvOpStore && user->op != SpvOpFunctionCall &&
                 user->op != SpvOpEntryPoint && !ir_is_debug_info(m, user))
            return false;
        if (form_is_mistyped(m, user))
            return false;
    }
    if (pointer->op == SpvOpFunctionParameter)
        IR_EACH_USE(use, m, ir_function_of(pointer)->def->id)
            if (use->user->op == SpvOpFunctionCall && form_is_mistyped(m, use->user))
                return false;
    return true;
}

static bool is_only_copied(const ir_module *m, const ir_inst *value)
{
    IR_EACH_USE(use, m, value->id)
        if (use->user->op == SpvOpCompositeExtract || use->user->op == SpvOpCompositeInsert)
            return false;
    return value->op == SpvOpLoad || value->op == SpvOpFunctionParameter || value->op == SpvOpFunction ||
           value->op == SpvOpFunctionCall || value->op == SpvOpPhi || value->op == SpvOpCopyObject;
}

static bool find_array_uses(const ir_module *m, arena *a, ir_id array, array_uses *uses)
{
    ir_inst_vec users = ir_users(m, a, array);
    VEC_EACH(i, &users) {
        ir_inst *user = users.items[i];
        if (user->type == array && is_only_copied(m, user)) {
            VEC_PUSH(a, &uses->values, user);
        } else if (user->op == SpvOpTypeFunction) {
            VEC_PUSH(a, &uses->types, user);
        } else if (user->op != SpvOpTypePointer) {
            return false;
        } else if (ir_is_private_class((SpvStorageClass)ir_storage_class(user))) {
            VEC_PUSH(a, &uses->types, user);
            IR_EACH_USE(use, m, user->id)
                if (use->user->op != SpvOpTypeFunction && !add_copy_pointer(m, a, use->user, uses))
                    return false;
        }
    }
    return uses->values.count;
}

static void point_to_array(ir_module *m, ir_id array, const array_uses *uses)
{
    ir_id pointer = ir_type_pointer(m, SpvStorageClassUniformConstant, array);
    VEC_EACH(i, &uses->types)
        IR_EACH_ID_OPERAND(operand, uses->types.items[i])
            if (uses->types.items[i]->ops[operand] == array)
                ir_set_operand(m, uses->types.items[i], operand, pointer);
    VEC_EACH(i, &uses->values) {
        ir_inst *value = uses->values.items[i];
        if (value->op == SpvOpLoad && !ir_points_to_private(m, ir_pointer(value)))
            ir_rewrite(m, value, SpvOpCopyObject, pointer, value->ops, 1);
        else
            ir_set_type(m, value, pointer);
    }
    VEC_EACH(i, &uses->chains) {
        ir_builder b = ir_before(m, uses->chains.items[i]);
        ir_set_operand(m, b.before, IR_BASE, ir_load(&b, ir_base(b.before)));
    }
}

void prepare_descriptor_arrays(ir_module *m, arena *a)
{
    enum { LONGEST_BY_ELEMENT = 16 };
    IR_EACH(type, &m->sections[IR_GLOBALS]) {
        if (!ir_is_array(m, type->id) || !ir_is_handle(m, ir_element_type(type)))
            continue;
        uint32_t length = ir_member_count(m, type->id);
        array_uses uses = {0};
        if ((!length || length > LONGEST_BY_ELEMENT) && find_array_uses(m, a, type->id, &uses))
            point_to_array(m, type->id, &uses);
    }
}

void prepare_private(ir_module *m, ir_inst *variable)
{
    if (!ir_function_of(variable))
        return;
    ir_builder b = ir_after(m, variable);
    ir_id initializer = ir_initializer(variable);
    ir_id type = ir_type_pointer(m, SpvStorageClassPrivate, ir_pointee(m, variable->type));
    ir_rewrite(m, variable, SpvOpVariable, type, WORDS(SpvStorageClassPrivate));
    ir_move(m, variable, &m->sections[IR_GLOBALS], NULL);
    if (initializer && ir_find_decoration(m, variable->id, SpvDecorationNonWritable))
        ir_append_operands(m, variable, &initializer, 1);
    else if (initializer)
        ir_store(&b, variable->id, initializer);
    ir_inst_vec users = ir_users(m, &m->arena, variable->id);
    VEC_EACH(i, &users)
        if (ir_is_lifetime_marker(users.items[i]))
            ir_remove(m, users.items[i]);
    m->rewrites++;
}

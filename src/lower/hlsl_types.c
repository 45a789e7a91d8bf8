#include "lower/hlsl_types.h"

#include "ir/edit.h"
#include "ir/types.h"

/* What the pointer to an alias leads to, in two steps. 0 for any other id. */
static ir_id aliased_type(const ir_module *m, ir_id alias)
{
    return ir_pointee(m, ir_pointee(m, ir_type_of(m, alias)));
}

static bool is_array_of(const ir_module *m, ir_id type, ir_id element)
{
    const ir_inst *def = ir_def(m, type);
    return (def->op == SpvOpTypeArray || def->op == SpvOpTypeRuntimeArray) && def->ops[0] == element;
}

/* The alias of an array of counters is loaded as if it pointed at one. */
static void repair_load(ir_module *m, ir_inst *load)
{
    if (is_array_of(m, aliased_type(m, load->ops[0]), ir_pointee(m, load->type)))
        ir_set_type(m, load, ir_pointee(m, ir_type_of(m, load->ops[0])));
}

/* A whole array of counters is stored in the alias of one. Which one is lost, so this can only be let pass
 * where nothing else uses the alias. */
static void repair_store(ir_module *m, ir_inst *store)
{
    ir_id alias = store->ops[0];
    if (!is_array_of(m, ir_pointee(m, ir_type_of(m, store->ops[1])), aliased_type(m, alias)) ||
        ir_op_of(m, alias) != SpvOpVariable)
        return;
    IR_EACH_USE(use, m, alias)
        if (ir_block_of(use->user) && (use->user->op != SpvOpStore || ir_use_index(use) != 0))
            return;
    ir_set_operand(m, store, 1, ir_undef(m, ir_pointee(m, ir_type_of(m, alias))));
}

static bool holds_pointer_as_value(const ir_module *m, const ir_inst *construct)
{
    const ir_inst *type = ir_def(m, construct->type);
    if (type->op != SpvOpTypeStruct || type->count != construct->count)
        return false;
    for (uint32_t i = 0; i < construct->count; i++)
        if (ir_pointee(m, ir_type_of(m, construct->ops[i])) == type->ops[i])
            return true;
    return false;
}

/* An initializer list puts a pointer in a struct whose type has the buffer itself, and takes it out again. */
static void repair_construct(ir_module *m, ir_inst *construct)
{
    if (!holds_pointer_as_value(m, construct))
        return;
    ir_inst_vec users = ir_users(m, &m->arena, construct->id);
    VEC_EACH(i, &users)
        if (users.items[i]->op != SpvOpCompositeExtract || users.items[i]->count != 2 ||
            users.items[i]->ops[1] >= construct->count)
            return;
    VEC_EACH(i, &users) {
        ir_id member = construct->ops[users.items[i]->ops[1]];
        ir_rewrite(m, users.items[i], SpvOpCopyObject, ir_type_of(m, member), &member, 1);
    }
    ir_inst *type = ir_def(m, construct->type);
    ir_remove(m, construct);
    if (!ir_first_use(m, type->id))
        ir_remove(m, type);
}

bool repair_hlsl_types(ir_module *m)
{
    uint64_t edits = m->edits;
    IR_EACH_FUNCTION(function, m)
        IR_EACH_BLOCK(block, function)
            IR_EACH_SAFE(inst, &block->insts) {
                if (inst->op == SpvOpLoad)
                    repair_load(m, inst);
                else if (inst->op == SpvOpStore)
                    repair_store(m, inst);
                else if (inst->op == SpvOpCompositeConstruct)
                    repair_construct(m, inst);
            }
    return m->edits != edits;
}

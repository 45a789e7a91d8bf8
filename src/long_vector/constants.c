/* Constants of vector type, and replicated ones of any type.
 *
 * An array constant lists each element, so it cannot be a splat of specialized length, and OpSpecConstantOp
 * does no arithmetic on it. Such constants, and those made from them, are computed instead at the start of
 * each function that uses them. */
#include "long_vector/quantity.h"
#include "long_vector/steps.h"

enum { MAX_LISTED_ELEMENTS = 1024 };

static bool replicates_zero(const ir_module *m, const ir_inst *inst)
{
    uint64_t bits;
    return ir_op_of(m, ir_source(inst)) == SpvOpConstantNull ||
           (ir_const_value(m, ir_source(inst), &bits) && !bits);
}

static bool needs_instructions(const ir_module *m, const ir_inst *inst, bitset demoted)
{
    bool has_vector = lv_is_vector_type(m, inst->type);
    IR_EACH_ID_OPERAND(i, inst) {
        if (bitset_has(demoted, inst->ops[i]))
            return true;
        has_vector |= lv_is_vector(m, inst->ops[i]);
    }
    if (ir_is_replicate(inst)) {
        quantity length = quantity_length(m, inst->type);
        return !replicates_zero(m, inst) && (length.id || length.constant > MAX_LISTED_ELEMENTS);
    }
    return inst->op == SpvOpSpecConstantOp && has_vector && ir_spec_opcode(inst) != SpvOpCompositeExtract &&
           ir_spec_opcode(inst) != SpvOpCompositeInsert;
}

/* Each goes ahead of those made before it, so users must be demoted before what they use. */
static ir_id computed_in(lowering *c, map *copies, const ir_inst *constant, ir_function *function)
{
    uint64_t key = map_pair(constant->id, function->def->id);
    ir_id copy = map_get(copies, key);
    if (copy)
        return copy;
    ir_builder b = ir_before(c->m, ir_body_of(c->m, function->first));
    if (constant->op == SpvOpSpecConstantOp) {
        copy = ir_emit(&b, (SpvOp)ir_spec_opcode(constant), constant->type, constant->ops + IR_SPEC_OPERAND,
                       constant->count - 1);
    } else {
        SpvOp op = ir_is_replicate(constant) ? SpvOpCompositeConstructReplicateEXT : SpvOpCompositeConstruct;
        copy = ir_emit(&b, op, constant->type, constant->ops, constant->count);
    }
    map_put(&c->arena, copies, key, copy);
    return copy;
}

static void initialize_in(lowering *c, map *copies, const ir_inst *variable, ir_function *function)
{
    ir_id value = computed_in(c, copies, ir_def(c->m, ir_initializer(variable)), function);
    ir_builder b = ir_after(c->m, ir_def(c->m, value));
    ir_store(&b, variable->id, value);
}

static void move_initializer(lowering *c, map *copies, ir_inst *variable)
{
    if (ir_function_of(variable)) {
        initialize_in(c, copies, variable, ir_function_of(variable));
    } else {
        IR_EACH(entry_point, &c->m->sections[IR_ENTRY_POINTS]) {
            ir_function *function = ir_function_at(c->m, ir_entry_function(entry_point));
            if (function->first)
                initialize_in(c, copies, variable, function);
        }
    }
    ir_erase_operands(c->m, variable, IR_INITIALIZER, 1);
}

static bool demote(lowering *c, map *copies, ir_inst *constant)
{
    ir_detach(c->m, constant->id);
    ir_inst_vec users = ir_users(c->m, &c->arena, constant->id);
    VEC_EACH(i, &users) {
        ir_inst *user = users.items[i];
        if (user->op == SpvOpVariable && (ir_block_of(user) || c->m->sections[IR_ENTRY_POINTS].first)) {
            move_initializer(c, copies, user);
        } else if (ir_block_of(user)) {
            ir_id copy = computed_in(c, copies, constant, ir_function_of(user));
            IR_EACH_ID_OPERAND(k, user) {
                if (user->ops[k] == constant->id)
                    ir_set_operand(c->m, user, k, copy);
            }
        } else {
            ir_error(c->m, DIAG_ILLEGAL, user,
                     "%s is needed as a constant, but without the extension it must be computed",
                     ir_id_text(c->m, constant->id));
            return diag_hint(c->m->diag, "freeze the constants that it depends on with --spec-const");
        }
    }
    ir_remove(c->m, constant);
    return true;
}

bool lv_demote_constants(lowering *c)
{
    bitset demoted = bitset_make(&c->arena, c->m->bound);
    ir_inst_vec constants = {0};
    IR_EACH(inst, &c->m->sections[IR_GLOBALS]) {
        if (ir_is_constant(inst) && needs_instructions(c->m, inst, demoted)) {
            bitset_add(demoted, inst->id);
            VEC_PUSH(&c->arena, &constants, inst);
        }
    }
    map copies = {0};
    while (constants.count)
        if (!demote(c, &copies, VEC_POP(&constants)))
            return false;
    return true;
}

static void expand(lowering *c, ir_inst *inst)
{
    if (replicates_zero(c->m, inst)) {
        ir_rewrite(c->m, inst, SpvOpConstantNull, inst->type, NULL, 0);
        return;
    }
    uint32_t count = quantity_length(c->m, inst->type).constant;
    count += count == 0; /* A cooperative matrix takes one value. */
    ir_id *values = ARENA_ARRAY(&c->scratch, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        values[i] = ir_source(inst);
    bool is_fixed = inst->op == SpvOpConstantCompositeReplicateEXT;
    ir_rewrite(c->m, inst, is_fixed ? SpvOpConstantComposite : SpvOpSpecConstantComposite, inst->type, values,
               count);
}

void lv_expand_replicated_constants(lowering *c)
{
    IR_EACH(inst, &c->m->sections[IR_GLOBALS]) {
        arena_reset(&c->scratch);
        if (ir_is_replicate(inst))
            expand(c, inst);
    }
}

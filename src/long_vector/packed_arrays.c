/* Keeps an array of f16 vectors as words, two components to each.
 *
 *   Before:  %layers = OpVariable [4 x <64 x f16>]      After:  %layers = OpVariable [4 x <32 x u32>]
 *            %v = OpLoad %layers[%i]                            %v = OpBitcast (OpLoad %layers[%i])
 *
 * A training shader keeps each layer's activations so, and indexes them in a loop. A GPU's compiler would
 * give every component a register of its own. Only an array whose vectors are all accessed whole is changed.
 */
#include "long_vector/control.h"
#include "long_vector/steps.h"

static bool is_packable(const ir_module *m, ir_id type)
{
    return lv_is_vector_type(m, type) && lv_is_ieee_float(m, ir_scalar_type(m, type), 16) &&
           !quantity_length(m, type).id && quantity_length(m, type).constant % 2 == 0 &&
           quantity_length(m, type).constant <= MAX_STRAIGHT_LENGTH;
}

static bool is_only_loaded_and_stored(const ir_module *m, const ir_inst *chain)
{
    IR_EACH_USE(use, m, chain->id)
        if ((use->user->op != SpvOpLoad && use->user->op != SpvOpStore) || ir_use_index(use) != IR_POINTER)
            return false;
    return true;
}

static bool should_pack(const ir_module *m, const ir_inst *variable)
{
    ir_id array = ir_pointee(m, variable->type);
    if (!ir_points_to_private(m, variable->id) || ir_initializer(variable) ||
        ir_op_of(m, array) != SpvOpTypeArray || !is_packable(m, ir_member_type(m, array, 0)))
        return false;
    bool is_indexed = false;
    IR_EACH_USE(use, m, variable->id) {
        const ir_inst *chain = use->user;
        if (chain->op == SpvOpEntryPoint)
            continue;
        if (!ir_is_access_chain(chain) || chain->count != 2 || !is_only_loaded_and_stored(m, chain))
            return false;
        is_indexed |= !ir_is_constant(ir_def(m, ir_chain_index(chain)));
    }
    return is_indexed;
}

static void convert_access(lowering *c, ir_inst *access, ir_id packed)
{
    c->b = ir_before(c->m, access);
    if (access->op == SpvOpStore) {
        ir_set_operand(c->m, access, IR_STORED_VALUE, lv_bitcast(c, packed, ir_stored_value(access)));
        return;
    }
    ir_id words = ir_emit(&c->b, SpvOpLoad, packed, access->ops, access->count);
    ir_rewrite(c->m, access, SpvOpBitcast, access->type, &words, 1);
}

static void pack(lowering *c, ir_inst *variable)
{
    ir_module *m = c->m;
    const ir_inst *array = ir_def(m, ir_pointee(m, variable->type));
    ir_id count = ir_const_u32(m, quantity_length(m, ir_element_type(array)).constant / 2);
    ir_id packed = ir_intern(m, SpvOpTypeCooperativeVectorNV, 0, WORDS(c->u32, count));
    SpvStorageClass storage = ir_storage_class(variable);
    ir_set_type(m, variable, ir_type_pointer(m, storage, ir_type_array(m, packed, ir_length_id(array))));
    ir_inst_vec chains = ir_users(m, &c->arena, variable->id);
    VEC_EACH(i, &chains) {
        if (chains.items[i]->op == SpvOpEntryPoint)
            continue;
        ir_set_type(m, chains.items[i], ir_type_pointer(m, storage, packed));
        ir_inst_vec accesses = ir_users(m, &c->arena, chains.items[i]->id);
        VEC_EACH(k, &accesses)
            convert_access(c, accesses.items[k], packed);
    }
}

void lv_pack_arrays(lowering *c)
{
    if (!ir_has_capability(c->m, SpvCapabilityFloat16))
        return;
    IR_EACH(inst, &c->m->sections[IR_GLOBALS])
        if (inst->op == SpvOpVariable && should_pack(c->m, inst))
            pack(c, inst);
    IR_EACH_IN_CODE(inst, c->m)
        if (inst->op == SpvOpVariable && should_pack(c->m, inst))
            pack(c, inst);
}

/* Keeps an array of f16 vectors as words, two components to each.
 *
 *   Before:  %layers = OpVariable [4 x <64 x f16>]      After:  %layers = OpVariable [4 x <32 x u32>]
 *            %v = OpLoad %layers[%i]                            %v = OpBitcast (OpLoad %layers[%i])
 *
 * A training shader keeps each layer's activations so, and indexes them in a loop. A GPU's compiler would
 * give every component a register of its own. Only an array whose vectors are all accessed whole is changed.
 *
 * Arrays that are too large for the registers even so become flat arrays of words. A driver cannot split
 * those by component, so it keeps them in memory and moves whole vectors, where it would spill single words.
 */
#include "long_vector/elements.h"
#include "long_vector/steps.h"

/* For all such arrays together. A GPU has 256 registers, and a multiply needs the rest. */
enum { MOST_WORDS_IN_REGISTERS = 128 };
/* A driver keeps a flat array this small in registers, and indexes it by selects. */
enum { MOST_WORDS_SELECTED = 64 };

static bool is_packable(const ir_module *m, ir_id type)
{
    return lv_is_vector_type(m, type) && lv_is_ieee_float(m, ir_scalar_type(m, type), 16) &&
           !quantity_length(m, type).id && quantity_length(m, type).constant % 2 == 0 &&
           quantity_length(m, type).constant <= MAX_STRAIGHT_LENGTH;
}

static bool is_only_loaded_and_stored(const ir_module *m, const ir_inst *chain)
{
    IR_EACH_USE(use, m, chain->id) {
        const ir_inst *user = use->user;
        bool is_plain =
            user->op == SpvOpLoad ? !ir_load_mask(user) : user->op == SpvOpStore && !ir_store_mask(user);
        if (!is_plain || ir_use_index(use) != IR_POINTER)
            return false;
    }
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

/* Makes an access to vector `index` one to each of its `count` words. */
static void spread_access(lowering *c, ir_inst *access, ir_id variable, ir_id index, uint32_t count)
{
    ir_module *m = c->m;
    lv_aim_at(c, access);
    quantity first = quantity_times((quantity){lv_to_u32(c, index, false), 1, 0}, count);
    elements all = {.type = c->u32, .pointer = variable};
    ir_id *words = ARENA_ARRAY(&c->scratch, ir_id, count);
    for (uint32_t i = 0; i < count; i++) {
        if (access->op == SpvOpLoad)
            words[i] = elements_get(c, &all, quantity_plus(first, i));
        else
            elements_set(c, &all, quantity_plus(first, i), lv_extract(c, ir_stored_value(access), i));
    }
    if (access->op == SpvOpLoad)
        ir_rewrite(m, access, SpvOpCompositeConstruct, access->type, words, count);
    else
        ir_remove(m, access);
}

/* Makes a packed array of vectors one array of words. */
static void flatten(lowering *c, ir_inst *variable)
{
    ir_module *m = c->m;
    ir_id array = ir_pointee(m, variable->type);
    uint32_t count = quantity_length(m, ir_member_type(m, array, 0)).constant;
    ir_id length = ir_const_u32(m, count * quantity_length(m, array).constant);
    ir_set_type(m, variable,
                ir_type_pointer(m, ir_storage_class(variable), ir_type_array(m, c->u32, length)));
    ir_inst_vec chains = ir_users(m, &c->arena, variable->id);
    VEC_EACH(i, &chains) {
        ir_inst *chain = chains.items[i];
        if (chain->op == SpvOpEntryPoint)
            continue;
        ir_inst_vec accesses = ir_users(m, &c->arena, chain->id);
        VEC_EACH(k, &accesses)
            spread_access(c, accesses.items[k], variable->id, ir_chain_index(chain), count);
        ir_remove(m, chain);
    }
}

/* The size of a packed array. 0 where its length is specialized, or so large that the size could wrap. */
static uint32_t count_words(const ir_module *m, const ir_inst *variable)
{
    ir_id array = ir_pointee(m, variable->type);
    quantity vectors = quantity_length(m, array);
    return vectors.id || vectors.constant > MAX_VECTOR_LENGTH
               ? 0
               : vectors.constant * quantity_length(m, ir_member_type(m, array, 0)).constant;
}

void lv_pack_arrays(lowering *c)
{
    if (!ir_has_capability(c->m, SpvCapabilityFloat16))
        return;
    ir_inst_vec arrays = {0};
    IR_EACH(inst, &c->m->sections[IR_GLOBALS])
        if (inst->op == SpvOpVariable && should_pack(c->m, inst))
            VEC_PUSH(&c->arena, &arrays, inst);
    IR_EACH_IN_CODE(inst, c->m)
        if (inst->op == SpvOpVariable && should_pack(c->m, inst))
            VEC_PUSH(&c->arena, &arrays, inst);
    uint64_t words = 0;
    VEC_EACH(i, &arrays) {
        pack(c, arrays.items[i]);
        words += count_words(c->m, arrays.items[i]);
    }
    VEC_EACH(i, &arrays)
        if (words > MOST_WORDS_IN_REGISTERS && count_words(c->m, arrays.items[i]) > MOST_WORDS_SELECTED)
            flatten(c, arrays.items[i]);
}

/* DXC types a local array of buffers as a pointer to an array of descriptors, and then assigns to its
 * elements. Such a variable becomes the array of pointers that it is used as.
 *
 *   Before:  %array = OpLoad %local                 After:  %slot = OpAccessChain %local %i
 *            %slot = OpAccessChain %array %i                OpStore %slot %buffer
 *            OpStore %slot %buffer
 *
 * The counter is stored just before its buffer, with no index at all. Requires: only what the reader
 * guarantees. */
#include "repair/dxc_buffer_types/dxc_buffer_arrays.h"

enum { LONGEST_ARRAY = 4096 };

bool points_to_array_of(const ir_module *m, ir_id whole, ir_id one)
{
    ir_id array = ir_pointee(m, whole);
    return ir_is_array(m, array) && ir_member_type(m, array, 0) == ir_pointee(m, one);
}

/* For a store of a buffer to an element, the type that the array is loaded as. 0 for any other instruction.
 */
static ir_id assigned_array(const ir_module *m, const ir_inst *store)
{
    const ir_inst *slot = ir_def(m, store->op == SpvOpStore ? ir_pointer(store) : 0);
    if (!ir_is_access_chain(slot) || slot->count != 2 || ir_op_of(m, ir_base(slot)) != SpvOpLoad)
        return 0;
    ir_id array = ir_type_of(m, ir_base(slot));
    return points_to_array_of(m, array, ir_type_of(m, ir_stored_value(store))) ? array : 0;
}

/* Gives the store of a counter the form that its buffer's has. */
static void index_counter(ir_module *m, ir_inst *counter, ir_inst *buffer)
{
    ir_builder b = ir_before(m, buffer);
    ir_id array = IR_EMIT(&b, SpvOpLoad, ir_pointee_of(m, ir_pointer(counter)), ir_pointer(counter));
    ir_id index = ir_chain_index(ir_def(m, ir_pointer(buffer)));
    ir_set_operand(m, counter, IR_POINTER,
                   IR_EMIT(&b, SpvOpAccessChain, ir_type_of(m, ir_stored_value(counter)), array, index));
    ir_move(m, counter, buffer->list, buffer);
}

static void mark_assigned_arrays(pass_context *c, ir_block *block)
{
    ir_module *m = c->m;
    ir_inst *counter = NULL;
    IR_EACH(inst, &block->insts) {
        if (inst->op == SpvOpStore &&
            points_to_array_of(m, ir_pointee_of(m, ir_pointer(inst)), ir_type_of(m, ir_stored_value(inst))))
            counter = inst;
        if (!assigned_array(m, inst))
            continue;
        pass_set_mark(c, assigned_array(m, inst), 1);
        if (counter) {
            index_counter(m, counter, inst);
            pass_set_mark(c, assigned_array(m, counter), 1);
        }
        counter = NULL;
    }
}

typedef struct {
    pass_context *c;
    ir_id loaded;  /* The old type of the variable's value: a pointer to an array of descriptors. */
    ir_id element; /* A pointer to one buffer. */
    ir_id array;   /* The new type: an array of those. */
} array_retyping;

static void index_variable(const array_retyping *r, ir_id variable, ir_inst *chain)
{
    ir_module *m = r->c->m;
    ir_builder b = ir_before(m, chain);
    ir_id slot = IR_EMIT(&b, SpvOpAccessChain, ir_type_pointer(m, ir_storage_at(m, variable), r->element),
                         variable, ir_chain_index(chain));
    ir_inst_vec users = ir_users(m, &r->c->arena, chain->id);
    VEC_EACH(i, &users)
        if (users.items[i]->op == SpvOpStore && chain->count == 2 && ir_pointer(users.items[i]) == chain->id)
            ir_set_operand(m, users.items[i], IR_POINTER, slot);
    ir_set_operand(m, chain, IR_BASE, IR_EMIT(&b, SpvOpLoad, r->element, slot));
    ir_erase_operands(m, chain, IR_CHAIN_INDEX, 1);
    ir_mark_maybe_dead(m, chain->id);
}

static void retype_load(const array_retyping *r, ir_inst *load)
{
    ir_set_type(r->c->m, load, r->array);
    ir_inst_vec users = ir_users(r->c->m, &r->c->arena, load->id);
    VEC_EACH(i, &users)
        if (ir_is_access_chain(users.items[i]) && users.items[i]->count > 1 && ir_block_of(users.items[i]))
            index_variable(r, ir_pointer(load), users.items[i]);
}

static void store_elements(const array_retyping *r, ir_inst *store)
{
    ir_module *m = r->c->m;
    ir_builder b = ir_before(m, store);
    uint32_t count = ir_member_count(m, r->array);
    ir_id *elements = ARENA_ARRAY(&r->c->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++)
        elements[i] = IR_EMIT(&b, SpvOpAccessChain, r->element, ir_stored_value(store), ir_const_u32(m, i));
    ir_set_operand(m, store, IR_STORED_VALUE,
                   ir_emit(&b, SpvOpCompositeConstruct, r->array, elements, count));
}

static void retype_variables(array_retyping *r)
{
    ir_module *m = r->c->m;
    const ir_inst *descriptors = ir_def(m, ir_pointee(m, r->loaded));
    if (descriptors->op != SpvOpTypeArray || ir_member_count(m, descriptors->id) - 1 >= LONGEST_ARRAY)
        return;
    r->element = ir_type_pointer(m, ir_storage_of(m, r->loaded), ir_element_type(descriptors));
    r->array = ir_type_array(m, r->element, ir_length_id(descriptors));
    ir_inst_vec accesses = {0}, holders = ir_users(m, &r->c->arena, r->loaded);
    VEC_EACH(i, &holders) {
        if (holders.items[i]->op != SpvOpTypePointer)
            continue;
        ir_set_operand(m, holders.items[i], IR_POINTEE_TYPE, r->array);
        IR_EACH_USE(variable, m, holders.items[i]->id)
            IR_EACH_USE(use, m, variable->user->id)
                if (ir_block_of(use->user) && ir_use_index(use) == IR_POINTER)
                    VEC_PUSH(&r->c->arena, &accesses, use->user);
    }
    VEC_EACH(i, &accesses)
        if (accesses.items[i]->op == SpvOpLoad)
            retype_load(r, accesses.items[i]);
    VEC_EACH(i, &accesses)
        if (accesses.items[i]->op == SpvOpStore &&
            ir_type_of(m, ir_stored_value(accesses.items[i])) == r->loaded)
            store_elements(r, accesses.items[i]);
    m->rewrites++;
}

void repair_buffer_arrays(pass_context *c)
{
    uint64_t rewrites = c->m->rewrites;
    IR_EACH_FUNCTION(function, c->m)
        IR_EACH_BLOCK(block, function)
            mark_assigned_arrays(c, block);
    IR_EACH(type, &c->m->sections[IR_GLOBALS])
        if (type->id && pass_mark(c, type->id))
            retype_variables(&(array_retyping){.c = c, .loaded = type->id});
    if (c->m->rewrites != rewrites)
        ir_sort_globals(c->m);
}

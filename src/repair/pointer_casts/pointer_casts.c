/* Removes casts of logical pointers, as rust-gpu emits them. Each use of a cast takes the real pointer, and
 * the cast moves on to the use's result, until it reaches a value.
 *
 *   Before:  %view = OpBitcast %ptr_to_floats %words      After:  %p = OpAccessChain %words %i
 *            %p = OpAccessChain %view %i                          %word = OpLoad %p
 *            %x = OpLoad %p                                       %x = OpBitcast %float %word
 *
 * A function that is passed a cast is cloned for the real type.
 * Leaves: physical and untyped pointers, whose casts are legal. */
#include "repair/pointer_casts/extremes.h"
#include "repair/pointer_casts/same_layout.h"
#include "transform/atomic_extremes.h"
#include "transform/clone.h"
#include "transform/edits.h"
#include "transform/helper_invocations.h"

typedef struct {
    pass_context *c;
    type_sizes sizes;
    ir_inst_vec work;
    interner signatures; /* A function, the index of an argument, and its real type. */
    u32_vec variants;    /* The clone for each. */
    bool has_added_loops;
    ir_id helper_flag; /* For those loops. */
} caster;

static bool is_logical_cast(const ir_module *m, const ir_inst *inst)
{
    return inst->op == SpvOpBitcast && ir_pointee(m, inst->type) && ir_pointee_of(m, ir_source(inst)) &&
           ir_storage_of(m, inst->type) != SpvStorageClassPhysicalStorageBuffer &&
           ir_storage_at(m, ir_source(inst)) != SpvStorageClassPhysicalStorageBuffer;
}

static bool refuse(ir_module *m, const ir_inst *cast, const ir_inst *user)
{
    ir_error(m, DIAG_ILLEGAL, cast,
             user ? "a logical pointer that is cast cannot be used in this way"
                  : "a logical pointer is cast to a type that does not lie in memory as its own does");
    if (user)
        ir_error_note(m, user, "it is used here");
    return diag_hint(m->diag, "load the value and convert that, or use a device address");
}

/* Makes the instruction a cast of `real`, to be removed in its turn. */
static void become_cast(caster *k, ir_inst *inst, ir_id real)
{
    ir_rewrite(k->c->m, inst, SpvOpBitcast, inst->type, &real, 1);
    VEC_PUSH(&k->c->arena, &k->work, inst);
}

/* The pointer, or one to a first member at any depth, that can be viewed as `view`. 0 if there is none. */
static ir_id descend(caster *k, ir_builder *b, ir_id pointer, ir_id view)
{
    u32_vec path = {0};
    uint32_t first;
    ir_id type = ir_pointee_of(b->m, pointer);
    for (; !has_same_layout(&k->sizes, type, view); type = ir_member_type(b->m, type, first)) {
        if (!find_first_member(&k->sizes, type, &first))
            return 0;
        VEC_PUSH(&k->c->arena, &path, ir_const_u32(b->m, first));
    }
    return ir_access_chain(b, pointer, path.items, path.count);
}

/* The pointer that this one is a cast or the first member of, or 0. */
static ir_id enclosing(caster *k, ir_builder *b, ir_id pointer)
{
    const ir_inst *def = ir_def(b->m, pointer);
    uint32_t index, first;
    if (is_logical_cast(b->m, def) || def->op == SpvOpCopyObject)
        return ir_source(def);
    if (!ir_is_access_chain(def) || def->count == 1 ||
        !ir_const_u32_value(b->m, def->ops[def->count - 1], &index))
        return 0;
    ir_id parent = ir_access_chain(b, ir_base(def), def->ops + IR_CHAIN_INDEX, def->count - 2U);
    return find_first_member(&k->sizes, ir_pointee_of(b->m, parent), &first) && first == index ? parent : 0;
}

static ir_id find_real(caster *k, ir_inst *cast)
{
    ir_builder b = ir_before(k->c->m, cast);
    ir_id real = 0;
    for (ir_id at = ir_source(cast); at && !real; at = real ? 0 : enclosing(k, &b, at))
        real = is_logical_cast(b.m, ir_def(b.m, at)) ? 0 : descend(k, &b, at, ir_pointee(b.m, cast->type));
    if (real && real != ir_source(cast) && takes_non_uniform(b.m, real))
        ir_copy_decoration(b.m, ir_source(cast), real, SpvDecorationNonUniform);
    return real;
}

static bool index_real(caster *k, ir_inst *chain, ir_id real)
{
    ir_module *m = k->c->m;
    ir_id view = ir_pointee_of(m, ir_base(chain)), type = ir_pointee_of(m, real);
    for (uint32_t i = IR_CHAIN_INDEX; i < chain->count; i++) {
        view = ir_indexed_type(m, view, chain->ops[i]);
        type = ir_indexed_type(m, type, chain->ops[i]);
        if (!type || !has_same_layout(&k->sizes, type, view))
            return false;
    }
    ir_builder b = ir_before(m, chain);
    ir_id pointer = ir_access_chain(&b, real, chain->ops + IR_CHAIN_INDEX, chain->count - 1U);
    ir_copy_decoration(m, chain->id, pointer, SpvDecorationNonUniform);
    become_cast(k, chain, pointer);
    return true;
}

/* The webgpu profile has its own way, since naga cannot read a compare-exchange. */
static void keep_signedness(caster *k, ir_inst *access)
{
    if (k->c->settings->is_webgpu || !is_extreme_of_other_sign(k->c->m, access))
        return;
    if (!k->has_added_loops)
        k->helper_flag = track_helper_invocations(k->c);
    k->has_added_loops = true;
    exchange_in_loop(k->c->m, access, k->helper_flag);
}

/* For a load, a store or an atomic. Only what moves bits can take a float for an integer. */
static bool access_real(caster *k, ir_inst *access, ir_id real)
{
    ir_module *m = k->c->m;
    ir_id view = ir_pointee_of(m, ir_pointer(access)), type = ir_pointee_of(m, real);
    bool is_atomic = ir_class(access) == GRAMMAR_CLASS_ATOMIC;
    bool moves_bits =
        access->op == SpvOpAtomicLoad || access->op == SpvOpAtomicStore || access->op == SpvOpAtomicExchange;
    if (is_atomic && !moves_bits && ir_op_of(m, view) != ir_op_of(m, type))
        return false;
    ir_builder b = ir_before(m, access);
    uint32_t *ops = arena_copy(&m->arena, access->ops, access->count, sizeof *ops);
    ops[IR_POINTER] = real;
    uint32_t first = !is_atomic                       ? IR_STORED_VALUE
                     : ir_is_compare_exchange(access) ? IR_EXCHANGED_VALUE
                                                      : IR_ATOMIC_VALUE;
    for (uint32_t i = first; i < (is_atomic ? access->count : first + (access->op == SpvOpStore)); i++)
        if (!(ops[i] = reinterpret(&b, ops[i], type)))
            return false;
    ir_id loaded = ir_emit(&b, (SpvOp)access->op, access->type ? type : 0, ops, access->count);
    if (!loaded) {
        ir_remove(m, access);
        return true;
    }
    ir_id result = reinterpret(&b, loaded, view);
    if (!result)
        return false;
    ir_supersede(m, access, result);
    keep_signedness(k, ir_def(m, loaded));
    return true;
}

/* A phi or a select of casts from one type. */
static bool choose_real(caster *k, ir_inst *choice, ir_id real)
{
    ir_module *m = k->c->m;
    ir_id type = ir_type_of(m, real);
    uint32_t *ops = arena_copy(&k->c->arena, choice->ops, choice->count, sizeof *ops);
    for (uint32_t i = 0; i < choice->count; i++) {
        ir_inst *def = ir_def(m, ops[i]);
        if (def->type != choice->type)
            continue;
        ops[i] = is_logical_cast(m, def) ? find_real(k, def) : 0;
        if (ir_type_of(m, ops[i]) != type)
            return false;
    }
    ir_id chosen =
        ir_insert(m, choice->list, choice, (SpvOp)choice->op, type, ir_new_id(m), ops, choice->count)->id;
    ir_builder b = ir_after(m, choice);
    become_cast(k, choice, chosen);
    ir_move(m, choice, choice->list, b.before);
    return true;
}

static ir_id variant_for(caster *k, ir_function *callee, uint32_t index, ir_id type)
{
    ir_module *m = k->c->m;
    uint32_t number = interner_add(&k->c->arena, &k->signatures, WORDS(callee->def->id, index, type));
    if (number <= k->variants.count)
        return k->variants.items[number - 1];
    ir_function *variant = ir_clone_function(m, callee, callee, &k->c->arena, &(map){0});
    VEC_PUSH(&k->c->arena, &k->variants, variant->def->id);
    k->c->clones++;
    IR_EACH_PARAM(param, variant) {
        if (ir_argument_index(param) != index)
            continue;
        ir_builder b = ir_after(m, param);
        ir_id cast = IR_EMIT(&b, SpvOpBitcast, param->type, param->id);
        ir_replace_uses(m, param->id, cast);
        ir_set_operand(m, ir_def(m, cast), IR_SOURCE, param->id);
        ir_set_type(m, param, type);
    }
    ir_update_signature(m, &k->c->arena, variant);
    IR_EACH_IN_FUNCTION(inst, variant)
        if (is_logical_cast(m, inst))
            VEC_PUSH(&k->c->arena, &k->work, inst);
    return variant->def->id;
}

static bool pass_real(caster *k, ir_inst *call, uint32_t index, ir_id real)
{
    ir_module *m = k->c->m;
    ir_function *callee = ir_function_at(m, ir_callee(call));
    if (!callee->first || !check_clone_budget(k->c, 1, call, "pass the pointer before it is cast"))
        return false;
    ir_set_operand(m, call, index, real);
    ir_set_operand(m, call, IR_CALLEE, variant_for(k, callee, index, ir_type_of(m, real)));
    return true;
}

/* Takes the use away from the cast, or returns false. */
static bool use_real(caster *k, const ir_use *use, ir_id real)
{
    ir_module *m = k->c->m;
    ir_inst *user = use->user;
    uint32_t index = (uint32_t)ir_use_index(use);
    if (user->op == SpvOpLoad || (user->op == SpvOpStore && index == IR_POINTER) ||
        ir_class(user) == GRAMMAR_CLASS_ATOMIC)
        return access_real(k, user, real);
    if (ir_is_access_chain(user))
        return index_real(k, user, real);
    if (user->op == SpvOpPhi || user->op == SpvOpSelect)
        return choose_real(k, user, real);
    if (user->op == SpvOpFunctionCall)
        return pass_real(k, user, index, real);
    if (user->op == SpvOpCopyObject || is_logical_cast(m, user))
        become_cast(k, user, real);
    else if (ir_is_indirect_access(m, user))
        ir_expand_access(m, user);
    else if (ir_is_lifetime_marker(user))
        ir_remove(m, user);
    else if (user->op == SpvOpArrayLength &&
             ir_op_of(m, ir_member_type(m, ir_pointee_of(m, real), ir_array_member(user))) ==
                 SpvOpTypeRuntimeArray)
        ir_set_operand(m, user, IR_POINTER, real);
    else
        return false;
    return true;
}

static bool remove_cast(caster *k, ir_inst *cast)
{
    ir_module *m = k->c->m;
    ir_detach(m, cast->id);
    ir_id real = ir_first_use(m, cast->id) ? find_real(k, cast) : ir_source(cast);
    if (!real)
        return refuse(m, cast, NULL);
    m->rewrites++;
    if (ir_pointee_of(m, real) == ir_pointee(m, cast->type) && ir_type_of(m, real) != cast->type) {
        ir_rewrite(m, cast, SpvOpCopyObject, cast->type, &real, 1); /* The points-to analysis retypes it. */
        return true;
    }
    if (ir_type_of(m, real) == cast->type)
        ir_replace_uses(m, cast->id, real);
    for (const ir_use *use; (use = ir_first_use(m, cast->id));)
        if (!use_real(k, use, real))
            return refuse(m, cast, use->user);
    ir_remove(m, cast);
    return true;
}

static void remove_casts(pass_context *c)
{
    ir_module *m = c->m;
    caster k = {.c = c, .sizes = type_sizes_make(m, &c->arena)};
    IR_EACH_IN_CODE(inst, m)
        if (is_logical_cast(m, inst))
            VEC_PUSH(&c->arena, &k.work, inst);
    VEC_EACH(i, &k.work)
        if (!ir_is_removed(k.work.items[i]) && is_logical_cast(m, k.work.items[i]) &&
            !remove_cast(&k, k.work.items[i]))
            return;
}

static bool applies(const pass_context *c)
{
    return has_logical_addressing(c) && ir_may_hold(c->m, SpvOpBitcast);
}

const pass pass_pointer_casts = {
    {"pointer-casts", NULL, "turns casts of logical pointers into access chains and casts of values"},
    .applies = applies,
    .run = remove_casts,
    .leaves_illegal_pointers = true,
};

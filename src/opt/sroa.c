/* Scalar replacement of aggregates (SROA): gives each member of a local a variable of its own, for mem2reg.
 *
 *   Before:  %p = OpAccessChain %s %1     After:  OpStore %s1 %x
 *            OpStore %p %x                        %a = OpLoad %s0
 *            %v = OpLoad %s                       %b = OpLoad %s1
 *                                                 %v = OpCompositeConstruct %a %b
 *
 * Only the members that are read get a variable, so the cost follows the code and not the array's length.
 * Leaves: a variable with a run-time index at its first level, with an index that may overrun into another
 * member, or of which any part escapes. */
#include "opt/sroa.h"
#include "analysis/bounds.h"
#include "analysis/pointer_uses.h"
#include "opt/constants.h"

enum {
    MOST_MEMBERS_LOADED = 64, /* Of a variable that is loaded whole. */
    MOST_GROWTH = 32,         /* New accesses for each old one. */
};

typedef struct {
    uint32_t index;
    ir_id type, variable;
} piece;

typedef struct {
    pass_context *c;
    ir_inst *variable;
    ir_id type;
    VEC(piece) pieces;
    map numbers; /* From a member's index to its piece's index + 1. */
} splitter;

static void want_member(splitter *s, uint32_t index)
{
    if (map_get(&s->numbers, index))
        return;
    VEC_PUSH(&s->c->scratch, &s->pieces, (piece){index, ir_member_type(s->c->m, s->type, index), 0});
    map_put(&s->c->scratch, &s->numbers, index, s->pieces.count);
}

static const piece *piece_of(const splitter *s, uint32_t index)
{
    return &s->pieces.items[map_get(&s->numbers, index) - 1];
}

/* Fills `pieces`, and says whether to split. */
static bool plan(splitter *s)
{
    ir_module *m = s->c->m;
    uint32_t members = ir_member_count(m, s->type), index;
    uint64_t chains = 0, loads = 0, stores = 0;
    IR_EACH_USE(use, m, s->variable->id) {
        const ir_inst *user = use->user;
        loads += user->op == SpvOpLoad;
        stores += user->op == SpvOpStore;
        if (!ir_is_access_chain(user))
            continue;
        if (!ir_const_u32_value(m, ir_word(user, IR_CHAIN_INDEX), &index) || index >= members)
            return false;
        want_member(s, index);
        chains++;
    }
    if (!chains || (loads && members > MOST_MEMBERS_LOADED))
        return false;
    for (uint32_t i = 0; loads && i < members; i++)
        want_member(s, i);
    if (s->variable->count > 1 &&
        !opt_constant_member(s->c, ir_initializer(s->variable), s->pieces.items[0].index))
        return false;
    return (loads + stores) * s->pieces.count <= MOST_GROWTH * (loads + stores + chains) + 256;
}

static void make_piece(splitter *s, piece *p)
{
    ir_module *m = s->c->m;
    ir_function *function = ir_function_of(s->variable);
    p->variable = function ? add_local(m, function, p->type) : add_private(m, p->type);
    if (s->variable->count > 1) {
        ir_id initializer = opt_constant_member(s->c, ir_initializer(s->variable), p->index);
        ir_append_operands(m, ir_def(m, p->variable), &initializer, 1);
    }
    if (is_relaxed(s->c->m, s->variable->id) ||
        ir_find_member_decoration(m, s->type, p->index, SpvDecorationRelaxedPrecision))
        ir_decorate(m, p->variable, SpvDecorationRelaxedPrecision, NULL, 0);
}

static void split_chain(splitter *s, ir_inst *chain)
{
    ir_module *m = s->c->m;
    uint32_t index = 0;
    ir_const_u32_value(m, ir_chain_index(chain), &index);
    if (chain->count == 2) {
        ir_replace(m, chain, piece_of(s, index)->variable);
        return;
    }
    ir_set_operand(m, chain, IR_BASE, piece_of(s, index)->variable);
    ir_erase_operands(m, chain, IR_CHAIN_INDEX, 1);
}

static void split_load(splitter *s, ir_inst *load)
{
    ir_builder b = ir_before(s->c->m, load);
    ir_id members[MOST_MEMBERS_LOADED];
    VEC_EACH(i, &s->pieces) {
        members[i] = ir_load(&b, piece_of(s, i)->variable);
        ir_copy_precision(b.m, piece_of(s, i)->variable, members[i]);
    }
    ir_supersede(b.m, load, ir_construct(&b, load->type, members, s->pieces.count));
}

static void split_store(splitter *s, ir_inst *store)
{
    ir_builder b = ir_before(s->c->m, store);
    VEC_EACH(i, &s->pieces) {
        const piece *p = &s->pieces.items[i];
        ir_id member = IR_EMIT(&b, SpvOpCompositeExtract, p->type, ir_stored_value(store), p->index);
        ir_copy_precision(b.m, p->variable, member);
        ir_store(&b, p->variable, member);
    }
    ir_remove(b.m, store);
}

/* A DebugDeclare for each piece, with the member as one more index. The OpenCL set has no indices there. */
static void split_declaration(splitter *s, ir_inst *declare)
{
    ir_builder b = ir_before(s->c->m, declare);
    if (ir_ext_set_of(b.m, declare) != IR_SET_SHADER_DEBUG || ir_debug_operand(declare) != s->variable->id)
        return;
    u32_vec ops = {0};
    u32_vec_append(&s->c->scratch, &ops, declare->ops, declare->count);
    VEC_PUSH(&s->c->scratch, &ops, 0);
    VEC_EACH(i, &s->pieces) {
        ops.items[IR_DEBUG_OPERAND] = s->pieces.items[i].variable;
        VEC_LAST(&ops) = ir_const_u32(b.m, s->pieces.items[i].index);
        ir_emit(&b, SpvOpExtInst, declare->type, ops.items, ops.count);
    }
}

/* An alignment that held within the whole need not hold for a piece. Saying none promises the type's own,
 * which holds in any piece but a packed struct. */
static void reset_alignment(const splitter *s, ir_inst *inst)
{
    ir_access access = {.mask = ir_access_of(inst).mask & ~(uint32_t)SpvMemoryAccessAlignedMask,
                        .alignment = 1};
    if (type_has(s->c->m, s->type, TYPE_IS_PACKED))
        access.mask |= SpvMemoryAccessAlignedMask;
    ir_set_access(s->c->m, inst, &access);
}

static bool may_overrun(const ir_module *m, const ir_inst_vec *pointers)
{
    VEC_EACH(i, pointers) {
        const ir_inst *chain = pointers->items[i];
        if (ir_is_access_chain(chain) &&
            indices_may_overrun(m, ir_base(chain), chain->ops + IR_CHAIN_INDEX, chain->count - 1U))
            return true;
    }
    return false;
}

void split_variable(pass_context *c, ir_inst *variable, ir_inst_vec *work)
{
    ir_module *m = c->m;
    splitter s = {.c = c, .variable = variable, .type = ir_pointee(m, variable->type)};
    if (!ir_member_count(m, s.type) || !is_plain_type(m, s.type) || !plan(&s))
        return;
    pointer_uses derived = pointer_uses_of(m, &c->scratch, variable, false);
    if (pointer_usage_of(m, &derived).escapes || may_overrun(m, &derived.pointers))
        return;
    VEC_EACH(i, &derived.uses) {
        ir_inst *user = derived.uses.items[i].user;
        if (user->op == SpvOpEntryPoint)
            continue;
        if (!ir_function_of(variable))
            opt_unsettle(c, user);
        if (ir_is_lifetime_marker(user))
            ir_remove(m, user);
        else
            reset_alignment(&s, user);
    }
    VEC_EACH(i, &s.pieces) {
        make_piece(&s, &s.pieces.items[i]);
        VEC_PUSH(&c->scratch, work, ir_def(m, s.pieces.items[i].variable));
    }
    ir_inst_vec users = ir_users(m, &c->scratch, variable->id);
    VEC_EACH(i, &users) {
        ir_inst *user = users.items[i];
        if (ir_is_access_chain(user))
            split_chain(&s, user);
        else if (user->op == SpvOpLoad)
            split_load(&s, user);
        else if (user->op == SpvOpStore)
            split_store(&s, user);
        else if (ir_is_debug_op(m, user, DEBUG_OP(Declare)))
            split_declaration(&s, user);
    }
    ir_discard(c->m, variable);
}

static void sroa(pass_context *c, ir_function *function)
{
    ir_inst_vec work = {0};
    IR_EACH_LOCAL(variable, c->m, function)
        VEC_PUSH(&c->scratch, &work, variable);
    VEC_EACH(i, &work)
        split_variable(c, work.items[i], &work);
}

const pass pass_sroa = {
    {"sroa", NULL, "splits local structs and arrays into their members"},
    .run_on_function = sroa,
    .phases = PHASE_BODY,
};

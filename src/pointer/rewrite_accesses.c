/* The second half of rewriting a function: makes each access's pointers from their roots, directly before it.
 *
 *   Before:  %x = OpLoad %p       After:  switch %selector
 *                                         case A: %pa = OpAccessChain %a %i;  %xa = OpLoad %pa
 *                                         case B: %pb = OpAccessChain %b %i;  %xb = OpLoad %pb
 *                                         %x = OpPhi %xa %xb */
#include "pointer/rewriter.h"

#include "pointer/check.h"
#include "pointer/coerce.h"
#include "pointer/forms.h"
#include "transform/coerce_value.h"
#include "transform/derivatives.h"
#include "transform/dispatch.h"

void queue_access(rewriter *r, ir_inst *inst, ir_id loaded_carrier)
{
    access a = {.inst = inst, .loaded_carrier = loaded_carrier};
    bool must_change = loaded_carrier || ir_class(inst) == GRAMMAR_CLASS_ATOMIC;
    IR_EACH_ID_OPERAND(i, inst) {
        const choice *p =
            inst->op == SpvOpStore && i == IR_STORED_VALUE ? NULL : choice_find(r, inst->ops[i]);
        if (!p)
            continue;
        const ir_inst *def = ir_def(r->m, inst->ops[i]);
        must_change |=
            !p->direct || p->has_moved || (def->op == SpvOpSampledImage && def->list != inst->list);
        a.was_private |= p->direct ? p->has_moved : ir_points_to_private(r->m, def->id);
        VEC_PUSH(&r->arena, &a.operands, (access_operand){i, p});
    }
    if (must_change || form_is_mistyped(r->m, inst))
        VEC_PUSH(&r->arena, &r->accesses, a);
}

/* Emits a load from descriptors: an encoded pointer for each handle, and any other data as it is. */
static ir_id load_descriptors(rewriter *r, ir_builder *b, candidate from, ir_id type)
{
    if (!policy_leaves(r->f->policy, type))
        return ir_load(b, materialize(r, b, from.path, from.indices, false));
    if (ir_is_handle(r->m, type)) {
        from.path = path_load(r->paths, from.path, type);
        return encode_for_memory(r, b, &(choice){.candidates = &from, .count = 1});
    }
    u32_vec members = {0};
    for (uint32_t i = 0; i < ir_member_count(r->m, type); i++) {
        candidate member = {path_member(r->paths, from.path, i), 0, from.indices};
        VEC_PUSH(&r->arena, &members, load_descriptors(r, b, member, ir_member_type(r->m, type, i)));
    }
    return ir_emit(b, SpvOpCompositeConstruct, lowered_type(r, type), members.items, members.count);
}

/* One instruction that stands for the access, with a candidate chosen for each operand before `next`. */
typedef struct {
    const access *access;
    ir_inst *inst;
    candidate *chosen;
    uint32_t next;
    bool non_uniform;
} instance;

static void finish(rewriter *r, instance at)
{
    const access *a = at.access;
    ir_builder b = ir_before(r->m, at.inst);
    const access_path *first = a->operands.count ? path_at(r->paths, at.chosen[0].path) : NULL;
    if (a->loaded_carrier && first && !ir_is_private_class(first->storage)) {
        ir_id value =
            load_descriptors(r, &b, at.chosen[0], first->target ? first->target : a->loaded_carrier);
        ir_replace(r->m, at.inst, coerce_value(&b, at.inst, value, at.inst->type));
        return;
    }
    VEC_EACH(i, &a->operands) {
        const choice *p = a->operands.items[i].choice;
        const ir_inst *def = ir_def(r->m, p->direct);
        if (p->direct && (!ir_is_handle(r->m, def->type) || def->list == at.inst->list))
            continue;
        ir_set_operand(
            r->m, at.inst, a->operands.items[i].index,
            materialize(r, &b, at.chosen[i].path, at.chosen[i].indices, p->non_uniform || at.non_uniform));
    }
    coerce_access(r->m, at.inst, a->was_private);
}

/* Where every candidate is used, those that are not the chosen one need indices that are in range. */
static void guard_indices(rewriter *r, candidate *c, const dispatch_case *use)
{
    ir_builder b = ir_before(r->m, use->copy);
    uint32_t count = path_at(r->paths, c->path)->index_count;
    ir_id *indices = ARENA_ARRAY(&r->arena, ir_id, count);
    for (uint32_t i = 0; i < count; i++) {
        ir_id type = ir_type_of(r->m, c->indices[i]);
        indices[i] =
            IR_EMIT(&b, SpvOpSelect, type, use->condition, c->indices[i], ir_const_bits(r->m, type, 0));
    }
    c->indices = indices;
}

static choice *possible_candidates(rewriter *r, const ir_inst *inst, access_operand operand)
{
    choice *p = choice_new(r, operand.choice->count);
    p->selector = operand.choice->selector;
    p->count = 0;
    for (uint32_t i = 0; i < operand.choice->count; i++)
        if (access_is_possible(r->f, inst, operand.index, operand.choice->candidates[i].path))
            p->candidates[p->count++] = operand.choice->candidates[i];
    return p;
}

/* A uniform index is uniform only among the invocations that chose its candidate. Where all invocations run
 * every candidate, it must be marked NonUniform. */
static void mark_for_use_by_all(rewriter *r, instance *at, const choice *p, bool is_marked)
{
    for (uint32_t i = 0; i < p->count && !is_marked && !at->non_uniform; i++)
        if (path_at(r->paths, p->candidates[i].path)->has_uniform_index)
            at->non_uniform = derivatives_require_non_uniform(r->m, r->f->pass->settings, at->inst);
}

static void resolve(rewriter *r, instance at)
{
    if (at.next == at.access->operands.count) {
        finish(r, at);
        return;
    }
    access_operand operand = at.access->operands.items[at.next];
    choice *p = possible_candidates(r, at.inst, operand);
    if (!p->count) {
        if (ir_op_has(at.inst->op, IR_OP_TERMINATOR))
            ir_rewrite(r->m, at.inst, SpvOpUnreachable, 0, NULL, 0);
        else if (ir_has_value(r->m, at.inst))
            ir_replace(r->m, at.inst, ir_undef(r->m, at.inst->type));
        else
            ir_remove(r->m, at.inst);
        return;
    }
    dispatch_case *cases = ARENA_ARRAY(&r->arena, dispatch_case, p->count);
    for (uint32_t i = 0; i < p->count; i++)
        cases[i] = (dispatch_case){.tag = p->candidates[i].tag, .copy = at.inst};
    if (p->count > 1) {
        derivatives_make_explicit(r->m, at.inst, path_at(r->paths, p->candidates[0].path)->target);
        bool uses_all = derivatives_are_implicit(r->m, at.inst);
        if (uses_all)
            mark_for_use_by_all(r, &at, p, operand.choice->non_uniform);
        dispatch(r->m, at.inst, p->selector, cases, p->count);
        for (uint32_t i = 0; uses_all && i < p->count; i++)
            guard_indices(r, &p->candidates[i], &cases[i]);
    }
    for (uint32_t i = 0; i < p->count && !ir_failed(r->m); i++) {
        at.chosen[at.next] = p->candidates[i];
        resolve(r, (instance){at.access, cases[i].copy, at.chosen, at.next + 1, at.non_uniform});
    }
}

void rewrite_access(rewriter *r, const access *a)
{
    resolve(r, (instance){a, a->inst, ARENA_ARRAY(&r->arena, candidate, a->operands.count), 0, false});
}

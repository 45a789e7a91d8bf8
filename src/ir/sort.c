/* Puts the globals in an order in which each follows what it uses, moving as few as it can. */
#include "ir/ir.h"

typedef struct {
    ir_inst *inst;
    uint32_t edge;
} visit;

typedef struct {
    ir_module *m;
    arena arena;
    bitset placed;    /* Ids that stand before the cursor, or are on their way there. */
    bitset announced; /* Pointer types whose OpTypeForwardPointer does. */
    map forward;      /* From a pointer type to the index + 1 of that instruction in `announcements`. */
    ir_inst_vec announcements;
    VEC(visit) stack;
} sorter;

static bool may_refer_forward(const ir_module *m, const ir_inst *user, const ir_inst *def)
{
    if (!ir_is_debug_info(m, def) || ir_is_debug_op(m, def, DEBUG_OP(InfoNone)))
        return false;
    if (user->op == SpvOpExtInstWithForwardRefsKHR)
        return true;
    return ir_ext_set_of(m, user) != IR_SET_SHADER_DEBUG &&
           (ir_is_debug_op(m, user, DEBUG_OP(TypeComposite)) || ir_is_debug_op(m, user, DEBUG_OP(Function)));
}

/* Claims the instruction that must move before `user` for the sake of `id`, if there is one. */
static ir_inst *claim_dependency(sorter *s, const ir_inst *user, ir_id id)
{
    ir_inst *def = ir_def(s->m, id);
    if (bitset_has(s->placed, id) || def->list != &s->m->sections[IR_GLOBALS] ||
        user->op == SpvOpTypeForwardPointer || may_refer_forward(s->m, user, def))
        return NULL;
    uint32_t announcement = ir_is_type(user) ? map_get(&s->forward, id) : 0;
    if (announcement)
        return bitset_add(s->announced, id) ? s->announcements.items[announcement - 1] : NULL;
    bitset_add(s->placed, id);
    return def;
}

static void hoist_dependencies(sorter *s, ir_inst *cursor)
{
    VEC_PUSH(&s->arena, &s->stack, (visit){cursor, 0});
    while (s->stack.count) {
        visit *top = &VEC_LAST(&s->stack);
        ir_inst *inst = top->inst;
        if (top->edge == inst->edge_count) {
            s->stack.count--;
            ir_move(s->m, inst, cursor->list, cursor);
            continue;
        }
        uint32_t edge = top->edge++;
        if (!inst->edges[edge].user)
            continue;
        ir_inst *dependency = claim_dependency(s, inst, edge ? inst->ops[edge - 1] : inst->type);
        if (dependency)
            VEC_PUSH(&s->arena, &s->stack, (visit){dependency, 0});
    }
}

void ir_sort_globals(ir_module *m)
{
    sorter s = {.m = m, .arena = arena_make(m->pool)};
    s.placed = bitset_make(&s.arena, m->bound);
    s.announced = bitset_make(&s.arena, m->bound);
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        if (inst->op == SpvOpTypeForwardPointer) {
            VEC_PUSH(&s.arena, &s.announcements, inst);
            map_put(&s.arena, &s.forward, ir_forward_pointer(inst), s.announcements.count);
        }
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        if (inst->op == SpvOpTypeForwardPointer)
            bitset_add(s.announced, ir_forward_pointer(inst));
        bitset_add(s.placed, inst->id);
        hoist_dependencies(&s, inst);
    }
    arena_release(&s.arena);
}

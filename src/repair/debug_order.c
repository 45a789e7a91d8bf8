/* Removes forward references from NonSemantic.Shader.DebugInfo.
 *
 * DXC's come from methods: a struct lists them, and each names the struct. Keeping such a cycle takes
 * SPV_KHR_relaxed_extended_instruction, which not every device has. So unless the module asks for that, the
 * struct stops listing its methods. Each still has the struct as its parent. */
#include "transform/pass.h"

enum { FIRST_MEMBER = 11 }; /* In the `ops` of a DebugTypeComposite. */

typedef struct {
    ir_inst *user;
    uint32_t operand;
} reference;

typedef VEC(reference) reference_vec;

static bool is_shader_debug_info(const ir_module *m, const ir_inst *inst)
{
    return inst->op == SpvOpExtInst && ir_ext_set_of(m, inst) == IR_SET_SHADER_DEBUG;
}

static reference_vec forward_references(const ir_module *m, arena *a)
{
    reference_vec found = {0};
    bitset defined = bitset_make(a, m->bound);
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        if (is_shader_debug_info(m, inst))
            IR_EACH_ID_OPERAND(i, inst) {
                const ir_inst *def = ir_def(m, inst->ops[i]);
                if (!bitset_has(defined, def->id) && def->list == inst->list && ir_is_debug_info(m, def) &&
                    !ir_is_debug_op(m, def, DEBUG_OP(InfoNone)))
                    VEC_PUSH(a, &found, (reference){inst, i});
            }
        bitset_add(defined, inst->id);
    }
    return found;
}

static void unlist_methods(ir_module *m)
{
    IR_EACH(inst, &m->sections[IR_GLOBALS])
        if (is_shader_debug_info(m, inst) && ir_ext_opcode(inst) == DEBUG_OP(TypeComposite))
            for (uint32_t i = inst->count; i-- > FIRST_MEMBER;)
                if (ir_is_debug_op(m, ir_def(m, inst->ops[i]), DEBUG_OP(Function)))
                    ir_erase_operands(m, inst, i, 1);
}

/* Earlier edits may have left globals out of order without any cycle. */
static reference_vec cyclic_references(ir_module *m, arena *a)
{
    if (!forward_references(m, a).count)
        return (reference_vec){0};
    ir_sort_globals(m);
    return forward_references(m, a);
}

static void repair_debug_order(pass_context *c)
{
    ir_module *m = c->m;
    arena *a = &c->arena;
    reference_vec found = cyclic_references(m, a);
    bool may_refer_forward = ir_has_extension(m, "SPV_KHR_relaxed_extended_instruction");
    m->rewrites += found.count;
    if (found.count && !may_refer_forward) {
        unlist_methods(m);
        found = cyclic_references(m, a);
    }
    VEC_EACH(i, &found) {
        ir_inst *user = found.items[i].user;
        if (may_refer_forward)
            ir_rewrite(m, user, SpvOpExtInstWithForwardRefsKHR, user->type, user->ops, user->count);
        else
            ir_set_operand(m, user, found.items[i].operand, ir_debug_none(m, user));
    }
}

static bool applies(const pass_context *c)
{
    return c->has_debug_info && has_logical_addressing(c);
}

const pass pass_debug_order = {
    {"debug-order", NULL, "removes forward references from DXC's debug information"},
    .applies = applies,
    .run = repair_debug_order,
};

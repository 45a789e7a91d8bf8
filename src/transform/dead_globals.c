/* Mark and sweep over the globals, from the roots and from what functions use. */
#include "analysis/roots.h"
#include "transform/dead_code.h"
#include "transform/interface.h"

/* `marks` is 1 for what is needed. The search goes by use lists, and never reads a function's body. */
typedef struct {
    pass_context *c;
    u32_vec work;
} collector;

static void need(collector *k, ir_id id)
{
    if (pass_mark(k->c, id))
        return;
    pass_set_mark(k->c, id, 1);
    VEC_PUSH(&k->c->scratch, &k->work, id);
}

/* It tells reflection which counter is a buffer's, and is no reason to keep one. */
static bool ties_counter(const ir_inst *annotation)
{
    return ir_decoration_in(annotation) == SpvDecorationCounterBuffer;
}

static void need_operands(collector *k, const ir_inst *inst)
{
    const ir_module *m = k->c->m;
    bool only_mentions = inst->op == SpvOpExtInst && k->c->has_debug_info && ir_is_debug_info(m, inst);
    if (inst->type)
        need(k, inst->type);
    IR_EACH_ID_OPERAND(i, inst) {
        const ir_inst *def = ir_def(m, inst->ops[i]);
        if (!ir_function_of(def) && !(only_mentions && ir_is_variable(def)))
            need(k, def->id);
    }
    IR_EACH_ANNOTATION(annotation, m, inst->id) /* OpDecorateId has operands. */
        if (!ties_counter(annotation->user))
            for (uint32_t i = ir_next_id_operand(annotation->user, 1); i < annotation->user->count;
                 i = ir_next_id_operand(annotation->user, i + 1))
                need(k, annotation->user->ops[i]);
}

static void need_list(collector *k, const ir_list *list)
{
    IR_EACH(inst, list)
        need_operands(k, inst);
}

/* An OpDecorateId counts as the use of a function's instruction where that is its target. */
static bool is_used_in_function(const ir_module *m, const ir_inst *global)
{
    IR_EACH_USE(use, m, global->id) {
        const ir_inst *user =
            ir_op_has(use->user->op, IR_OP_ANNOTATION) ? ir_def(m, ir_annotated(use->user)) : use->user;
        if (ir_function_of(user) && !(ir_is_variable(global) && ir_is_debug_info(m, user)))
            return true;
    }
    return false;
}

static void need_used(collector *k, ir_section section)
{
    IR_EACH(inst, &k->c->m->sections[section])
        if (inst->id && is_used_in_function(k->c->m, inst))
            need(k, inst->id);
}

static void need_roots(collector *k)
{
    const ir_module *m = k->c->m;
    need_used(k, IR_IMPORTS);

    need_used(k, IR_GLOBALS);
    need_list(k, &m->sections[IR_EXECUTION_MODES]);
    need_list(k, &m->sections[IR_TRAILER]);

    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        if (global->op == SpvOpTypeForwardPointer || pass_mark(k->c, global->id) ||
            !is_root(k->c->m, global, k->c->settings->preserved))
            continue;
        if (global->id)
            need(k, global->id);
        else
            need_operands(k, global);
    }
}

static void remove_unneeded(pass_context *c, ir_section section, ir_id old_bound)
{
    IR_EACH_SAFE(inst, &c->m->sections[section]) {
        ir_id id = inst->op == SpvOpTypeForwardPointer ? ir_forward_pointer(inst) : inst->id;
        if (id && id < old_bound && !pass_mark(c, id))
            ir_discard(c->m, inst);
        else if (inst->op == SpvOpLine && inst->next && inst->next->op == SpvOpLine)
            ir_remove(c->m, inst);
    }
}

static void collect(pass_context *c, bool keeps_variables)
{
    ir_module *m = c->m;
    pass_clear_scratch(c);
    collector k = {.c = c};
    need_roots(&k);
    IR_EACH(global, &m->sections[IR_GLOBALS])
        if (keeps_variables && ir_is_variable(global))
            need(&k, global->id);
    while (k.work.count)
        need_operands(&k, ir_def(m, VEC_POP(&k.work)));
    ir_id old_bound = m->bound; /* Debug information gets a new DebugInfoNone in place of what goes. */
    interface_trim(c, 0);
    IR_EACH_SAFE(annotation, &m->sections[IR_DECORATIONS])
        if (ties_counter(annotation) && !pass_mark(c, ir_decoration_value(annotation)))
            ir_remove(m, annotation);
    remove_unneeded(c, IR_GLOBALS, old_bound);

    remove_unneeded(c, IR_IMPORTS, old_bound);
    ir_forget_maybe_dead(m);
}

void remove_dead_globals(pass_context *c)
{
    collect(c, false);
}

void remove_dead_types_and_constants(pass_context *c)
{
    collect(c, true);
}

/* Cloning functions. */
#include "ir/ir.h"

typedef struct {
    ir_module *m;
    arena *arena;
    map *ids;
    ir_inst_vec scoped; /* The debug function, and the global debug instructions that belong to it. */
} cloner;

static void rename_result(cloner *c, const ir_inst *inst)
{
    if (inst->id)
        map_put(c->arena, c->ids, inst->id, ir_new_id(c->m));
}

static void add_scoped(cloner *c, ir_inst *inst)
{
    if (inst->list != &c->m->sections[IR_GLOBALS] || map_get(c->ids, inst->id))
        return;
    rename_result(c, inst);
    VEC_PUSH(c->arena, &c->scoped, inst);
}

/* OpenCL's DebugFunction names the function; the shader set's is tied to it by a DebugFunctionDefinition. */
static void find_debug_function(cloner *c, const ir_function *function)
{
    IR_EACH_USE(use, c->m, function->def->id) {
        if (ir_is_debug_op(c->m, use->user, DEBUG_OP(Function)))
            add_scoped(c, use->user);
        else if (ir_is_debug_op(c->m, use->user, DEBUG_OP(FunctionDefinition)))
            add_scoped(c, ir_def(c->m, ir_word(use->user, IR_DEBUG_FUNCTION)));
    }
}

static bool belongs_to_its_scope(const ir_module *m, const ir_inst *inst)
{
    return ir_is_debug_op(m, inst, DEBUG_OP(LexicalBlock)) ||
           ir_is_debug_op(m, inst, DEBUG_OP(LexicalBlockDiscriminator)) ||
           ir_is_debug_op(m, inst, DEBUG_OP(LocalVariable)) || ir_is_debug_op(m, inst, DEBUG_OP(InlinedAt));
}

static ir_inst *copy_inst(cloner *c, ir_list *list, const ir_inst *inst)
{
    ir_id id = inst->id ? map_get(c->ids, inst->id) : 0;
    ir_inst *copy = ir_insert_copy(c->m, list, NULL, inst, id, c->ids);
    if (id)
        ir_copy_annotations(c->m, inst->id, id);
    return copy;
}

static void copy_debug_function(cloner *c, const ir_function *function)
{
    if (ir_has_debug_info(c->m))
        find_debug_function(c, function);
    VEC_EACH(i, &c->scoped)
        IR_EACH_USE(use, c->m, c->scoped.items[i]->id)
            if (belongs_to_its_scope(c->m, use->user))
                add_scoped(c, use->user);
    VEC_EACH(i, &c->scoped)
        copy_inst(c, &c->m->sections[IR_GLOBALS], c->scoped.items[i]);
}

static void copy_list(cloner *c, ir_list *to, const ir_inst *first, ir_id function)
{
    for (const ir_inst *inst = first; inst; inst = inst->next) {
        ir_inst *copy = copy_inst(c, to, inst);
        /* A recursive call still goes to the original. */
        if (inst->op == SpvOpFunctionCall && ir_callee(inst) == function)
            ir_set_operand(c->m, copy, IR_CALLEE, function);
    }
}

static void rename_results(cloner *c, const ir_inst *first)
{
    for (const ir_inst *inst = first; inst; inst = inst->next)
        rename_result(c, inst);
}

ir_function *ir_clone_function(ir_module *m, ir_function *function, ir_function *after, arena *a, map *ids)
{
    cloner c = {.m = m, .arena = a, .ids = ids};
    ir_id id = function->def->id;
    rename_results(&c, function->def);
    IR_EACH_BLOCK(block, function) {
        rename_results(&c, block->head.first);
        rename_results(&c, block->insts.first);
    }
    rename_results(&c, function->tail.first);
    copy_debug_function(&c, function);

    ir_function *clone = ir_link_function(m, after);
    if (function->def->prev && function->def->prev->op == SpvOpLine)
        copy_inst(&c, &clone->head, function->def->prev);
    copy_list(&c, &clone->head, function->def, id);
    clone->def = ir_def(m, map_get(ids, id));
    ir_undecorate(m, clone->def->id, SpvDecorationLinkageAttributes);
    IR_EACH_BLOCK(block, function) {
        ir_block *copy = ir_link_block(m, clone, NULL);
        copy->id = map_get(ids, block->id);
        copy_list(&c, &copy->head, block->head.first, id);
        copy_list(&c, &copy->insts, block->insts.first, id);
    }
    copy_list(&c, &clone->tail, function->tail.first, id);
    return clone;
}

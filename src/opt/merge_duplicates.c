/* Merges equal types, constants and declarations. */
#include "opt/context.h"

static bool is_mergeable(const pass_context *c, const ir_inst *global)
{
    if (global->op ==
        SpvOpTypePointer) /* Of the classes that cannot be declared forward, which would be left twice. */
        return c->is_structured && ir_storage_class(global) != SpvStorageClassPhysicalStorageBuffer;
    if (global->op == SpvOpTypeArray) /* From 1.4 an OpCopyLogical may need two to differ. */
        return c->m->version < SPIRV_VERSION(1, 4);
    return global->op == SpvOpTypeFunction || global->op == SpvOpUndef ||
           ir_op_has(global->op, IR_OP_PLAIN_CONSTANT);
}

/* Of instructions that have no result, or an import. */
static void remove_repeated(pass_context *c, ir_section section)
{
    interner seen = {0};
    u32_vec ids = {0}, words = {0};
    IR_EACH_SAFE(inst, &c->m->sections[section]) {
        words.count = 0;
        VEC_PUSH(&c->scratch, &words, inst->op);
        u32_vec_append(&c->scratch, &words, inst->ops, inst->count);
        uint32_t number = interner_add(&c->scratch, &seen, words.items, words.count);
        if (number > ids.count)
            VEC_PUSH(&c->scratch, &ids, inst->id);
        else
            ir_replace(c->m, inst, ids.items[number - 1]);
    }
}

static void merge_duplicates(pass_context *c)
{
    ir_module *m = c->m;
    remove_repeated(c, IR_CAPABILITIES);
    remove_repeated(c, IR_EXTENSIONS);
    remove_repeated(c, IR_IMPORTS);
    if (c->is_structured)
        remove_repeated(c, IR_DECORATIONS);
    IR_EACH_SAFE(global, &m->sections[IR_GLOBALS]) {
        if (decorations_of(c->m, global->id) || !is_mergeable(c, global))
            continue;
        ir_id first = ir_intern(m, (SpvOp)global->op, global->type, global->ops, global->count);
        if (first != global->id)
            ir_replace(m, global, first);
    }
}

const pass pass_merge_duplicates = {
    {"merge-duplicates", NULL, "merges equal types, constants and declarations"},
    .run = merge_duplicates,
    .phases = PHASE_START,
};

/* Merges equal types and constants. */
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

static void merge_duplicates(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH_SAFE(global, &m->sections[IR_GLOBALS]) {
        if (decorations_of(c->m, global->id) || !is_mergeable(c, global))
            continue;
        ir_id first = ir_intern(m, (SpvOp)global->op, global->type, global->ops, global->count);
        if (first != global->id)
            ir_replace(m, global, first);
    }
}

const pass pass_merge_duplicates = {
    {"merge-duplicates", NULL, "merges equal types and constants"},
    .run = merge_duplicates,
    .phases = PHASE_START,
};

/* Merges equal types and constants. */
#include "opt/steps.h"

static bool is_mergeable(const optimizer *o, const ir_inst *global)
{
    switch (global->op) {
    case SpvOpTypePointer: /* Of the classes that cannot be declared forward, which would be left twice. */
        return o->is_structured && global->ops[0] != SpvStorageClassPhysicalStorageBuffer;
    case SpvOpTypeArray: /* From 1.4 an OpCopyLogical may need two to differ. */
        return o->m->version < SPIRV_VERSION(1, 4);
    case SpvOpTypeFunction:
    case SpvOpConstant:
    case SpvOpConstantTrue:
    case SpvOpConstantFalse:
    case SpvOpConstantNull:
    case SpvOpConstantComposite:
    case SpvOpUndef:
        return true;
    default:
        return false;
    }
}

void opt_merge_duplicates(optimizer *o)
{
    ir_module *m = o->m;
    IR_EACH_SAFE(global, &m->sections[IR_GLOBALS]) {
        if (opt_decorations(o, global->id) || !is_mergeable(o, global))
            continue;
        ir_id first = ir_intern(m, (SpvOp)global->op, global->type, global->ops, global->count);
        if (first != global->id)
            ir_replace(m, global, first);
    }
}

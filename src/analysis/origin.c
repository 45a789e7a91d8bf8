#include "analysis/origin.h"

#include "analysis/type_facts.h"

static bool derives_pointer(const ir_inst *inst)
{
    return ir_is_access_chain(inst) || inst->op == SpvOpCopyObject;
}

ir_inst *origin_root(const ir_module *m, ir_id pointer)
{
    ir_inst *def = ir_def(m, pointer);
    while (derives_pointer(def))
        def = ir_def(m, ir_base(def));
    return def;
}

pointer_origin origin_of(const ir_module *m, arena *a, ir_id pointer)
{
    pointer_origin origin = {.root = ir_def(m, pointer)};
    for (; derives_pointer(origin.root); origin.root = ir_def(m, ir_source(origin.root))) {
        origin.non_uniform |= ir_find_decoration(m, origin.root->id, SpvDecorationNonUniform) != NULL;
        for (uint32_t i = origin.root->count; i-- > 1;) {
            ir_id index = origin.root->ops[i];
            origin.non_uniform |= ir_find_decoration(m, index, SpvDecorationNonUniform) != NULL;
            VEC_PUSH(a, &origin.path, index);
        }
    }
    for (uint32_t i = 0, j = origin.path.count; i + 1 < j; i++, j--) {
        ir_id swapped = origin.path.items[i];
        origin.path.items[i] = origin.path.items[j - 1];
        origin.path.items[j - 1] = swapped;
    }
    return origin;
}

const ir_inst *origin_before_copies(const ir_module *m, ir_id value)
{
    const ir_inst *def = ir_def(m, value);
    while (def->op == SpvOpCopyObject)
        def = ir_def(m, ir_source(def));
    return def;
}

bool indexes_descriptors(const ir_module *m, const ir_inst *inst)
{
    return ir_is_access_chain(inst) && inst->count > IR_CHAIN_INDEX &&
           ir_is_array(m, ir_pointee_of(m, ir_base(inst))) &&
           ir_find_decoration(m, ir_base(inst), SpvDecorationBinding);
}

bool is_in_uniform_block(ir_module *m, ir_id pointer)
{
    return ir_storage_at(m, pointer) == SpvStorageClassUniform &&
           !type_has(m, ir_pointee(m, origin_root(m, pointer)->type), TYPE_IS_BUFFER);
}

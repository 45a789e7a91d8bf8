/* For an initializer list that names a buffer or reads one, DXC declares the value as if it lay in a buffer:
 * a member that is a pointer has the type of its pointee, and a Boolean is an integer. Such a value gets the
 * type of what it is really made of, and so does each part that is extracted from it.
 *
 *   Before:  %v = OpCompositeConstruct {Buffer, uint} %pointer %n
 *   After:   %v = OpCompositeConstruct {Buffer*, uint} %pointer %n
 *
 * What then differs from the type that it is used as differs in layout alone, which later passes convert.
 * Requires: only what the reader guarantees. */
#include "repair/dxc_buffer_types/dxc_initializer_lists.h"

#include "analysis/type_facts.h"
#include "transform/coerce_value.h"

/* `marks` has the first for types that hold a logical pointer or a Boolean, and the second for values. */
enum { IS_UNSTORABLE = 1, IS_RETYPED };

static bool is_unstorable(const pass_context *c, ir_id type)
{
    return pass_mark(c, type) == IS_UNSTORABLE;
}

static void mark_if_unstorable(pass_context *c, const ir_inst *type)
{
    bool found =
        type->op == SpvOpTypeBool ||
        (type->op == SpvOpTypePointer && ir_storage_class(type) != SpvStorageClassPhysicalStorageBuffer);
    if (is_aggregate(c->m, type->id) || type->op == SpvOpTypeVector)
        IR_EACH_ID_OPERAND(i, type)
            found |= is_unstorable(c, type->ops[i]);
    if (found)
        pass_set_mark(c, type->id, IS_UNSTORABLE);
}

static void retype(pass_context *c, ir_inst *inst, ir_id type)
{
    ir_set_type(c->m, inst, type);
    pass_set_mark(c, inst->id, IS_RETYPED);
    c->m->rewrites++;
}

static void repair_construct(pass_context *c, ir_inst *construct)
{
    ir_module *m = c->m;
    const ir_inst *declared = ir_def(m, construct->type);
    if (!is_aggregate(m, declared->id) || construct->count != ir_member_count(m, declared->id))
        return;
    ir_id *members = ARENA_ARRAY(&c->scratch, ir_id, construct->count);
    bool is_mistyped = false;
    for (uint32_t i = 0; i < construct->count; i++) {
        members[i] = ir_type_of(m, construct->ops[i]);
        if (!members[i])
            return;
        is_mistyped |= is_unstorable(c, members[i]) && !is_unstorable(c, ir_member_type(m, declared->id, i));
    }
    if (!is_mistyped)
        return;
    retype(c, construct,
           declared->op == SpvOpTypeArray ? ir_type_array(m, members[0], ir_length_id(declared))
                                          : ir_intern(m, SpvOpTypeStruct, 0, members, construct->count));
    mark_if_unstorable(c, ir_def(m, construct->type));
}

static bool is_made_of(const ir_module *m, ir_id type, SpvOp scalar)
{
    return ir_op_of(m, ir_scalar_type(m, type)) == scalar;
}

static void repair_extract(pass_context *c, ir_inst *extract)
{
    ir_module *m = c->m;
    if (pass_mark(c, ir_composite(extract)) != IS_RETYPED)
        return;
    ir_id real = ir_extracted_type(m, extract);
    if (!real || real == extract->type)
        return;
    if (is_made_of(m, real, SpvOpTypeBool) && is_made_of(m, extract->type, SpvOpTypeInt)) {
        ir_builder b = ir_before(m, extract);
        ir_id boolean = ir_emit(&b, SpvOpCompositeExtract, real, extract->ops, extract->count);
        ir_replace(m, extract, coerce_value(&b, extract, boolean, extract->type));
    } else {
        retype(c, extract, real);
    }
}

void repair_initializer_lists(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH(global, &m->sections[IR_GLOBALS])
        mark_if_unstorable(c, global);
    IR_EACH_FUNCTION(function, m)
        IR_EACH_BLOCK(block, function)
            IR_EACH_SAFE(inst, &block->insts) {
                if (inst->op == SpvOpCompositeConstruct)
                    repair_construct(c, inst);
                else if (inst->op == SpvOpCompositeExtract)
                    repair_extract(c, inst);
            }
}

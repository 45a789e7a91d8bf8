/* Each pointer type of a class without layout changes in place, so chains, phis and signatures stay
 * consistent. Values keep their types. */
#include "pointer/plain_types.h"

#include "analysis/roots.h"
#include "analysis/type_facts.h"
#include "pointer/coerce.h"
#include "transform/coerce_value.h"

static bool forbids_layout(ir_module *m, SpvStorageClass storage)
{
    /* DXC keeps a node's payloads in Function variables, and their records need their layout. */
    if (ir_is_private_class(storage))
        return m->version >= SPIRV_VERSION(1, 5) && !ir_has_capability(m, SpvCapabilityShaderEnqueueAMDX);
    return storage == SpvStorageClassUniformConstant ||
           (storage == SpvStorageClassWorkgroup && !workgroup_variables_alias(m));
}

/* `marks` has the plain twin of each type. This recurses only as deep as types nest. */
static ir_id plain_type(pass_context *c, ir_id type)
{
    ir_module *m = c->m;
    if (!type_has(m, type, TYPE_HAS_LAYOUT))
        return type;
    if (pass_mark(c, type))
        return pass_mark(c, type);
    const ir_inst *def = ir_def(m, type);
    uint32_t *ops = arena_copy(&c->scratch, def->ops, def->count, sizeof *ops);
    for (uint32_t i = 0; i < (def->op == SpvOpTypeStruct ? def->count : 1); i++)
        ops[i] = plain_type(c, ops[i]);
    ir_id plain;
    if (def->op == SpvOpTypeStruct) {
        plain =
            ir_insert(m, &m->sections[IR_GLOBALS], NULL, SpvOpTypeStruct, 0, ir_new_id(m), ops, def->count)
                ->id;
        IR_EACH_ANNOTATION(annotation, m, type)
            if (ir_class(annotation->user) != GRAMMAR_CLASS_ANNOTATION ||
                ir_decoration_in(annotation->user) == SpvDecorationRelaxedPrecision)
                ir_copy_annotation(m, annotation->user, plain);
    } else {
        plain = ir_intern(m, (SpvOp)def->op, 0, ops, def->count);
    }
    pass_set_mark(c, type, plain);
    return plain;
}

/* An array of buffers is one of descriptors, which have no size. */
static void unstride_buffer_array(ir_module *m, ir_id type)
{
    ir_id block = ir_without_arrays(m, type);
    if (!ir_find_decoration(m, block, SpvDecorationBlock) &&
        !ir_find_decoration(m, block, SpvDecorationBufferBlock))
        return;
    for (; type != block; type = ir_member_type(m, type, 0))
        ir_undecorate(m, type, SpvDecorationArrayStride);
}

static void retype_pointer(pass_context *c, ir_inst *pointer_type, ir_inst_vec *accesses)
{
    ir_module *m = c->m;
    ir_id plain = plain_type(c, ir_pointee_type(pointer_type));
    ir_undecorate(m, pointer_type->id, SpvDecorationArrayStride);
    if (plain == ir_pointee_type(pointer_type))
        return;
    ir_set_operand(m, pointer_type, IR_POINTEE_TYPE, plain);
    ir_mark_maybe_dead(m, pointer_type->id); /* An unused one may point to what has no plain form. */
    m->rewrites++;
    ir_inst_vec pointers = ir_users(m, &c->scratch, pointer_type->id);
    VEC_EACH(i, &pointers) {
        ir_inst *pointer = pointers.items[i];
        if (pointer->op == SpvOpVariable && ir_initializer(pointer))
            ir_set_operand(m, pointer, IR_INITIALIZER, coerce_constant(m, ir_initializer(pointer), plain));
        IR_EACH_USE(use, m, pointer->id)
            if (use->user->op == SpvOpLoad || use->user->op == SpvOpStore || use->user->op == SpvOpCopyMemory)
                VEC_PUSH(&c->scratch, accesses, use->user);
    }
}

void make_types_plain(pass_context *c)
{
    ir_module *m = c->m;
    ir_inst_vec accesses = {0};
    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        SpvStorageClass storage = ir_storage_of(m, global->id);
        if (global->op == SpvOpTypePointer && forbids_layout(m, storage))
            retype_pointer(c, global, &accesses);
        else if (storage == SpvStorageClassUniform || storage == SpvStorageClassStorageBuffer)
            unstride_buffer_array(m, ir_pointee(m, global->id));
    }
    VEC_EACH(i, &accesses)
        if (!ir_is_removed(accesses.items[i]))
            coerce_access(m, accesses.items[i], false);
}

#include "transform/retype.h"

#include "analysis/pointer_uses.h"
#include "transform/descriptors.h"

static void leave_interface(pass_context *c, ir_inst *variable)
{
    ir_module *m = c->m;
    for (const ir_use *use = ir_first_annotation(m, variable->id), *next; use; use = next) {
        next = use->next;
        if (use->user->op != SpvOpName && ir_decoration_in(use->user) != SpvDecorationRelaxedPrecision)
            ir_remove(m, use->user);
    }
    if (m->version >= SPIRV_VERSION(1, 4))
        return;
    ir_inst_vec users = ir_users(m, &c->scratch, variable->id);
    VEC_EACH(i, &users) {
        ir_inst *user = users.items[i];
        for (uint32_t k = user->count; user->op == SpvOpEntryPoint && k-- > ir_interface_start(user);)
            if (user->ops[k] == variable->id)
                ir_erase_operands(m, user, k, 1);
    }
}

void set_storage_class(pass_context *c, ir_inst *variable, SpvStorageClass storage)
{
    ir_module *m = c->m;
    pointer_uses derived = pointer_uses_of(m, &c->scratch, variable, false);
    VEC_EACH(i, &derived.pointers) {
        ir_inst *pointer = derived.pointers.items[i];
        ir_set_type(m, pointer, ir_type_pointer(m, storage, ir_pointee(m, pointer->type)));
    }
    ir_set_operand(m, variable, IR_STORAGE_CLASS, storage);
    if (storage == SpvStorageClassPrivate)
        leave_interface(c, variable);
}

ir_id image_type_with(ir_module *m, ir_id image, uint32_t operand, uint32_t value)
{
    const ir_inst *def = ir_def(m, image);
    uint32_t *ops = arena_copy(&m->arena, def->ops, def->count, sizeof *ops);
    ops[operand] = value;
    return ir_intern(m, SpvOpTypeImage, 0, ops, def->count);
}

/* 0 for a type that holds no image. */
static ir_id with_image(ir_module *m, ir_id type, ir_id image)
{
    if (ir_storage_of(m, type) == SpvStorageClassUniformConstant)
        return ir_type_pointer(m, SpvStorageClassUniformConstant, with_image(m, ir_pointee(m, type), image));
    SpvOp element = ir_op_of(m, ir_without_arrays(m, type));
    if (element == SpvOpTypeSampledImage)
        return with_element(m, type, ir_intern(m, SpvOpTypeSampledImage, 0, &image, 1));
    return element == SpvOpTypeImage ? with_element(m, type, image) : 0;
}

void set_image_type(pass_context *c, ir_inst *variable, ir_id image)
{
    ir_module *m = c->m;
    ir_inst_vec work = {0};
    VEC_PUSH(&c->scratch, &work, variable);
    VEC_EACH(i, &work) {
        ir_inst *inst = work.items[i];
        ir_id type = with_image(m, inst->type, image);
        if (!type || type == inst->type)
            continue;
        ir_set_type(m, inst, type);
        IR_EACH_USE(use, m, inst->id)
            VEC_PUSH(&c->scratch, &work, use->user);
    }
}

void replace_buffer_blocks(pass_context *c)
{
    ir_module *m = c->m;
    IR_EACH(global, &m->sections[IR_GLOBALS]) {
        if (global->op != SpvOpVariable || ir_storage_class(global) != SpvStorageClassUniform ||
            !ir_find_decoration(m, ir_without_arrays(m, ir_pointee(m, global->type)),
                                SpvDecorationBufferBlock))
            continue;
        set_storage_class(c, global, SpvStorageClassStorageBuffer);
        ir_enable(m, grammar_find_value(grammar_find_kind("StorageClass"), SpvStorageClassStorageBuffer));
        m->rewrites++;
    }
    IR_EACH(annotation, &m->sections[IR_DECORATIONS])
        if (annotation->op == SpvOpDecorate && ir_decoration_in(annotation) == SpvDecorationBufferBlock)
            ir_rewrite(m, annotation, SpvOpDecorate, 0, WORDS(ir_annotated(annotation), SpvDecorationBlock));
}

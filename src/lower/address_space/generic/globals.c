/* Takes Generic out of a module's types and constants. */
#include "lower/address_space/generic/rewriter.h"

#include "ir/features.h"
#include "ir/notes.h"
#include "ir/sweep.h"
#include "ir/types.h"

/* Function types must be unique, and equal pointer types would have to be bitcast to each other. */
static void merge_duplicates(rewriter *r, SpvOp op)
{
    interner seen = {0};
    u32_vec first = {0};
    IR_EACH_SAFE(inst, &r->m->sections[IR_GLOBALS]) {
        if (inst->op != op || (op == SpvOpTypePointer && ir_has_decorations(r->m, inst->id)))
            continue;
        uint32_t number = interner_add(r->arena, &seen, inst->ops, inst->count);
        if (number <= first.count) {
            ir_replace(r->m, inst, first.items[number - 1]);
            continue;
        }
        VEC_PUSH(r->arena, &first, inst->id);
    }
}

void generic_replace_types(rewriter *r)
{
    ir_module *m = r->m;
    IR_EACH(inst, &m->sections[IR_GLOBALS]) {
        if (generic_is_pointer(m, inst->id)) {
            ir_set_operand(m, inst, 0, CARRIER);
            ir_mark_orphan(m, inst->id);
        } else if (inst->op == SpvOpTypeForwardPointer && inst->ops[1] == SpvStorageClassGeneric) {
            ir_set_operand(m, inst, 1, CARRIER);
        } else if (generic_is_debug_pointer(m, inst)) {
            ir_set_operand(m, inst, 3, CARRIER);
        }
    }
    merge_duplicates(r, SpvOpTypePointer);
    merge_duplicates(r, SpvOpTypeFunction);
    map announced = {0};
    IR_EACH_SAFE(inst, &m->sections[IR_GLOBALS]) {
        if (inst->op == SpvOpTypeForwardPointer && map_get(&announced, inst->ops[0]))
            ir_remove(m, inst);
        else if (inst->op == SpvOpTypeForwardPointer)
            map_put(r->arena, &announced, inst->ops[0], 1);
        else
            ir_register_global(m, inst);
    }
    ir_remove_capability(m, SpvCapabilityGenericPointer);
    ir_add_capability(m, SpvCapabilityAddresses);
}

ir_id generic_concrete_constant(rewriter *r, ir_id constant)
{
    ir_module *m = r->m;
    class_set classes = generic_classes(r, constant);
    ir_inst_vec path = {0};
    for (; generic_was_generic(r, constant); constant = ir_def(m, constant)->ops[1])
        VEC_PUSH(r->arena, &path, ir_def(m, constant));
    while (path.count) {
        const ir_inst *step = VEC_POP(&path);
        uint32_t *ops = arena_copy(r->arena, step->ops, step->count, sizeof *ops);
        ir_id type = generic_type_for(r, classes, step->type);
        ops[0] = ops[0] == SpvOpPtrCastToGeneric ? SpvOpBitcast : ops[0];
        ops[1] = constant;
        if (ops[0] != SpvOpBitcast || type != ir_type_of(m, constant))
            constant = ir_intern(m, SpvOpSpecConstantOp, type, ops, step->count);
    }
    return constant;
}

static bool is_in_composite(const ir_module *m, ir_id id)
{
    IR_EACH_USE(use, m, id)
        if (use->user->op == SpvOpSpecConstantComposite)
            return true;
    return false;
}

/* What is left of the casts stands in initializers, whose types now have the carrier. */
static void replace_cast(rewriter *r, ir_inst *cast)
{
    ir_module *m = r->m;
    ir_id source = cast->ops[1];
    if (generic_was_generic(r, source) && is_single_class(generic_classes(r, source)))
        source = generic_concrete_constant(r, source);
    ir_id type = ir_type_of(m, source);
    if (type == cast->type && ir_op_of(m, source) == SpvOpVariable && is_in_composite(m, cast->id)) {
        /* A variable is no constant to the validator, but a chain from it is. */
        ir_rewrite(m, cast, SpvOpSpecConstantOp, type,
                   WORDS(SpvOpInBoundsPtrAccessChain, source, ir_const_u32(m, 0)));
    } else if (type == cast->type) {
        ir_replace(m, cast, source);
    } else if (ir_storage_of(m, type) == ir_storage_of(m, cast->type)) {
        ir_rewrite(m, cast, SpvOpSpecConstantOp, cast->type, WORDS(SpvOpBitcast, source));
    } else {
        ir_id address =
            ir_intern(m, SpvOpSpecConstantOp, generic_address_type(m), WORDS(SpvOpConvertPtrToU, source));
        ir_rewrite(m, cast, SpvOpSpecConstantOp, cast->type, WORDS(SpvOpConvertUToPtr, address));
    }
}

void generic_replace_constants(rewriter *r)
{
    ir_inst_vec casts = {0};
    IR_EACH(inst, &r->m->sections[IR_GLOBALS])
        if (inst->op == SpvOpSpecConstantOp && inst->ops[0] == SpvOpPtrCastToGeneric)
            VEC_PUSH(r->arena, &casts, inst);
    /* These go first, while the way back to their variables is as it was. */
    IR_EACH(inst, &r->m->sections[IR_GLOBALS])
        if (inst->op == SpvOpSpecConstantOp && inst->ops[0] == SpvOpGenericCastToPtr)
            VEC_PUSH(r->arena, &casts, inst);
    while (casts.count) {
        ir_inst *cast = VEC_POP(&casts);
        ir_mark_orphan(r->m, cast->id);
        if (ir_first_use(r->m, cast->id))
            replace_cast(r, cast);
    }
}

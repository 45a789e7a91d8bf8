/* Converts one pointer to the type that a use of it wants. */
#include "lower/generic/rewriter.h"

pointer_facts *generic_facts(const rewriter *r, ir_id id)
{
    uint32_t index = map_get(&r->index, id);
    return index ? &r->facts.items[index - 1] : NULL;
}

void generic_add_facts(rewriter *r, ir_id id, pointer_facts facts)
{
    VEC_PUSH(r->arena, &r->facts, facts);
    map_put(r->arena, &r->index, id, r->facts.count);
}

bool generic_was_generic(const rewriter *r, ir_id id)
{
    const pointer_facts *facts = generic_facts(r, id);
    return facts && facts->value.is_generic;
}

class_set generic_classes(const rewriter *r, ir_id pointer)
{
    if (generic_was_generic(r, pointer))
        return generic_facts(r, pointer)->classes;
    return class_set_of(ir_storage_at(r->m, pointer));
}

ir_id generic_type_for(const rewriter *r, class_set classes, ir_id type)
{
    /* With no class at all it can only be null, and is converted to the null of whatever type it meets. */
    return generic_in_class(r->m, type, storage_of_class(classes ? classes : IN_GLOBAL));
}

/* The same address as it was before it became Generic, where that is at hand. */
static ir_id before_cast(rewriter *r, ir_id pointer)
{
    while (ir_op_of(r->m, pointer) == SpvOpPtrCastToGeneric)
        pointer = ir_source(ir_def(r->m, pointer));
    bool is_constant = ir_op_of(r->m, pointer) == SpvOpSpecConstantOp && generic_was_generic(r, pointer);
    return is_constant && is_single_class(generic_classes(r, pointer)) ? generic_concrete_constant(r, pointer)
                                                                       : pointer;
}

ir_id generic_null(rewriter *r, ir_id type)
{
    ir_id null = ir_const_null(r->m, generic_in_class(r->m, type, SpvStorageClassGeneric));
    if (!generic_facts(r, null))
        generic_add_facts(r, null, (pointer_facts){.value.is_generic = true});
    return null;
}

ir_id generic_address_type(ir_module *m)
{
    if (ir_addressing_model(m) == SpvAddressingModelPhysical32)
        return ir_type_u32(m);
    ir_add_capability(m, SpvCapabilityInt64);
    return ir_type_int(m, 64, false);
}

static bool has_cast(SpvStorageClass from, SpvStorageClass to)
{
    return (from == SpvStorageClassGeneric && class_set_of(to) != IN_UNKNOWN) ||
           (to == SpvStorageClassGeneric && class_set_of(from) != IN_UNKNOWN);
}

/* No cast leads from one concrete class to another, or between Generic and a class that we do not infer.
 * Only code that is never run, or that had a bitcast there, can need one. */
static ir_id change_class(ir_builder *b, ir_id pointer, ir_id type)
{
    ir_module *m = b->m;
    ir_id own = ir_type_of(m, pointer);
    SpvStorageClass from = ir_storage_of(m, own), to = ir_storage_of(m, type);
    if (from != to && !has_cast(from, to)) {
        ir_id address = IR_EMIT(b, SpvOpConvertPtrToU, generic_address_type(m), pointer);
        return IR_EMIT(b, SpvOpConvertUToPtr, type, address);
    }
    if (from != to) {
        own = ir_pointee(m, own) == ir_pointee(m, type) ? type : generic_in_class(m, own, to);
        pointer = IR_EMIT(b, to == SpvStorageClassGeneric ? SpvOpPtrCastToGeneric : SpvOpGenericCastToPtr,
                          own, pointer);
    }
    return own == type ? pointer : IR_EMIT(b, SpvOpBitcast, type, pointer);
}

ir_id generic_convert(rewriter *r, ir_builder *b, ir_id pointer, ir_id type)
{
    ir_module *m = r->m;
    const ir_inst *def = ir_def(m, pointer);
    bool is_cast = def->op == SpvOpPtrCastToGeneric || def->op == SpvOpSpecConstantOp;
    bool is_sound_cast = generic_is_pointer(m, type) &&
                         (def->op == SpvOpSpecConstantOp || !generic_was_generic(r, ir_word(def, IR_SOURCE)));
    if (def->type == type && (!is_cast || is_sound_cast))
        return pointer;
    pointer = before_cast(r, pointer);
    if (ir_type_of(m, pointer) == type)
        return pointer;
    if (ir_op_of(m, pointer) == SpvOpUndef)
        return ir_undef(m, type);
    bool keeps_class = ir_storage_at(m, pointer) == ir_storage_of(m, type);
    if (ir_op_of(m, pointer) == SpvOpConstantNull || (!keeps_class && !generic_classes(r, pointer)))
        return ir_const_null(m, type);
    return change_class(b, pointer, type);
}

ir_id generic_concrete(rewriter *r, ir_builder *b, ir_id pointer)
{
    ir_id source = before_cast(r, pointer);
    if (!generic_was_generic(r, source))
        return source;
    return generic_convert(r, b, source,
                           generic_type_for(r, generic_classes(r, source), ir_type_of(r->m, source)));
}

bool generic_refuse(rewriter *r, const ir_inst *inst, ir_id pointer)
{
    ir_error(r->m, DIAG_ILLEGAL, inst,
             "the target has no Generic pointers, and the storage class of %s cannot be inferred",
             ir_id_text(r->m, pointer));
    const pointer_facts *facts = generic_facts(r, pointer);
    if (facts && facts->in)
        generic_explain(r->g, facts->in, facts->value.cell);
    generic_hint(r->g, "declare the pointer global, local or private where it is made or kept");
    return false;
}

void generic_supersede(rewriter *r, ir_inst *inst, ir_id value)
{
    ir_rewrite(r->m, inst, SpvOpCopyObject, inst->type, WORDS(value));
    VEC_PUSH(r->arena, &r->copies, inst);
}

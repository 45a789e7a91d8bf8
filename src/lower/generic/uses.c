/* Coerces the operands of an instruction to the types that pointers now have. */
#include "lower/generic/rewriter.h"

#include <spirv/unified1/OpenCL.std.h>

/* Makes an operand that may be a pointer have the type. */
static void coerce_to(rewriter *r, ir_inst *inst, uint32_t i, ir_id type)
{
    ir_module *m = r->m;
    ir_id value = inst->ops[i];
    if (!ir_is_pointer(m, type) || !ir_is_pointer(m, ir_type_of(m, value)))
        return;
    ir_builder b =
        ir_before(m, inst->op == SpvOpPhi ? ir_terminator(ir_block_at(m, inst->ops[i + 1])) : inst);
    ir_set_operand(r->m, inst, i, generic_convert(r, &b, value, type));
}

/* For a place whose class was declared and not inferred. */
static void coerce_declared(rewriter *r, ir_inst *inst, uint32_t i, ir_id type)
{
    if (!ir_is_pointer(r->m, type) || !ir_is_pointer(r->m, ir_type_of(r->m, inst->ops[i])))
        return;
    class_set classes = generic_classes(r, inst->ops[i]), declared = class_set_of(ir_storage_of(r->m, type));
    if (classes && !((classes | declared) & IN_UNKNOWN) && !(classes & declared)) {
        const char *name = grammar_value_name("StorageClass", ir_storage_of(r->m, type));
        ir_error(r->m, DIAG_ILLEGAL, inst, "%s is no %s pointer, but goes where one is declared",
                 ir_id_text(r->m, inst->ops[i]), name);
        diag_hint(r->m->diag,
                  "declare that parameter, result or member with the pointer's own address space");
    }
    coerce_to(r, inst, i, type);
}

static void coerce_derivation(rewriter *r, ir_inst *inst)
{
    if (inst->op == SpvOpPtrCastToGeneric || !generic_was_generic(r, inst->id))
        return;
    ir_id base_type = ir_type_of(r->m, ir_source(inst));
    coerce_to(r, inst, 0,
              inst->op == SpvOpCopyObject
                  ? inst->type
                  : generic_in_class(r->m, base_type, ir_storage_of(r->m, inst->type)));
    bool is_concrete = !generic_is_pointer(r->m, inst->type);
    if (inst->op == SpvOpBitcast && is_concrete && inst->type == ir_type_of(r->m, ir_source(inst)))
        generic_supersede(r, inst, ir_source(inst));
}

/* It passes the address on, and does not follow it. */
static bool only_mentions(const rewriter *r, const ir_inst *inst)
{
    ir_ext_set set = ir_ext_set_of(r->m, inst);
    return (set != IR_SET_NONE && (set != IR_SET_OPENCL || ir_ext_opcode(inst) == OpenCLstd_Printf)) ||
           ir_is_lifetime_marker(inst);
}

static void coerce_accessed(rewriter *r, ir_inst *inst, uint32_t i)
{
    ir_id pointer = inst->ops[i];
    if (!generic_was_generic(r, pointer))
        return;
    class_set classes = generic_classes(r, pointer);
    bool is_followed = !only_mentions(r, inst);
    if (is_followed && classes & IN_UNKNOWN && !r->keeps_generic) {
        generic_refuse(r, inst, pointer);
    } else if (is_followed || ir_op_of(r->m, pointer) == SpvOpPtrCastToGeneric) {
        ir_builder b = ir_before(r->m, inst);
        ir_set_operand(r->m, inst, i, generic_concrete(r, &b, pointer));
    }
    if (is_followed && is_mixed_class(classes) &&
        (!r->to_dispatch.count || VEC_LAST(&r->to_dispatch) != inst))
        VEC_PUSH(r->arena, &r->to_dispatch, inst);
}

/* Where memory that is declared Generic holds a global pointer, it is the address that is cast. */
static void coerce_load_or_store(rewriter *r, ir_inst *inst)
{
    ir_module *m = r->m;
    const pointer_facts *facts = generic_facts(r, ir_pointer(inst));
    ir_id type = generic_stored_type(r, ir_pointer(inst));
    if (inst->op == SpvOpStore)
        (facts && facts->value.has_slot ? coerce_to : coerce_declared)(r, inst, 1, type);
    coerce_accessed(r, inst, 0);
    ir_id address = ir_pointer(inst);
    if (type == ir_pointee_of(m, address))
        return;
    ir_builder b = ir_before(m, inst);
    ir_id cast = IR_EMIT(&b, SpvOpBitcast, ir_type_pointer(m, ir_storage_at(m, address), type), address);
    map_put(r->arena, &r->index, cast, map_get(&r->index, address));
    ir_set_operand(m, inst, IR_POINTER, cast);
}

static void coerce_call(rewriter *r, ir_inst *call)
{
    uint32_t i = 1;
    IR_EACH_PARAM(param, ir_function_at(r->m, ir_callee(call)))
        (generic_was_generic(r, param->id) ? coerce_to : coerce_declared)(r, call, i++, param->type);
}

static void coerce_members(rewriter *r, ir_inst *inst)
{
    ir_id type = inst->type;
    if (inst->op == SpvOpCompositeConstruct) {
        for (uint32_t i = 0; i < inst->count; i++)
            coerce_to(r, inst, i, ir_member_type(r->m, type, i));
        return;
    }
    coerce_to(r, inst, 0, ir_type_at(r->m, type, inst->ops + IR_INSERT_INDEX, inst->count - 2U));
}

static void coerce_comparison(rewriter *r, ir_inst *inst)
{
    ir_id left = ir_left(inst), right = ir_right(inst);
    if (!generic_was_generic(r, left) && !generic_was_generic(r, right))
        return;
    class_set classes = generic_classes(r, left) | generic_classes(r, right);
    if (is_single_class(classes) || r->keeps_generic || inst->op == SpvOpPtrDiff) {
        ir_id type = generic_type_for(r, classes, ir_type_of(r->m, left));
        coerce_to(r, inst, 0, type);
        coerce_to(r, inst, 1, type);
        return;
    }
    generic_compare(r, inst, inst->op == SpvOpPtrEqual, left, right);
}

/* The Generic pointer that the integer is the address of, or 0. */
static ir_id address_of(const rewriter *r, ir_id integer)
{
    const ir_inst *def = ir_def(r->m, integer);
    return def->op == SpvOpConvertPtrToU && generic_was_generic(r, ir_source(def)) ? ir_source(def) : 0;
}

/* Before SPIR-V 1.4, and in what llvm-spirv writes, pointers are compared as integers. */
void generic_coerce_integer_comparison(rewriter *r, ir_inst *inst)
{
    if (inst->op != SpvOpIEqual && inst->op != SpvOpINotEqual)
        return;
    ir_id left = address_of(r, ir_left(inst)), right = address_of(r, ir_right(inst));
    uint64_t other;
    if (!left != !right && ir_const_value(r->m, inst->ops[!right], &other) && other == 0) {
        left = left ? left : right;
        right = generic_null(r, ir_type_of(r->m, left));
    }
    if (left && right)
        generic_compare(r, inst, inst->op == SpvOpIEqual, left, right);
}

/* The operands stay Generic if the target has that class. Otherwise the instruction may use only their
 * addresses. */
static void coerce_as_they_were(rewriter *r, ir_inst *inst, bool wants_address)
{
    IR_EACH_ID_OPERAND(i, inst) {
        ir_id pointer = inst->ops[i];
        if (!generic_was_generic(r, pointer))
            continue;
        ir_builder b = ir_before(r->m, inst);
        if (r->keeps_generic) {
            coerce_to(r, inst, i, generic_type_for(r, IN_UNKNOWN, ir_type_of(r->m, pointer)));
        } else if (wants_address && is_mixed_class(generic_classes(r, pointer))) {
            if (ir_is_needed(r->m, inst->id))
                VEC_PUSH(r->arena, &r->to_dispatch, inst);
        } else if (wants_address) {
            ir_set_operand(r->m, inst, i, generic_concrete(r, &b, pointer));
        } else {
            ir_error(r->m, DIAG_ILLEGAL, inst,
                     "the target has no Generic pointers, but this instruction needs one");
            generic_hint(r->g, "do without it");
        }
    }
}

static void coerce_cast_back(rewriter *r, ir_inst *cast)
{
    const ir_inst *source = ir_def(r->m, ir_source(cast));
    bool was_cast = source->op == SpvOpPtrCastToGeneric || source->op == SpvOpSpecConstantOp;
    bool is_known = !(generic_classes(r, source->id) & IN_UNKNOWN);
    ir_builder b = ir_before(r->m, cast);
    if (!generic_is_pointer(r->m, source->type) || (was_cast && is_known) || !generic_classes(r, source->id))
        generic_supersede(r, cast, generic_convert(r, &b, source->id, cast->type));
}

void generic_coerce_operands(rewriter *r, ir_inst *inst)
{
    ir_module *m = r->m;
    if (ir_is_pointer(m, inst->type) && generic_is_derivation(m, inst->op, ir_word(inst, IR_SOURCE))) {
        coerce_derivation(r, inst);
        return;
    }
    switch (inst->op) {
    case SpvOpVariable:
        break;
    case SpvOpPhi:
    case SpvOpSelect:
        IR_EACH_ID_OPERAND(i, inst)
            coerce_to(r, inst, i, inst->type);
        break;
    case SpvOpLoad:
    case SpvOpStore:
        coerce_load_or_store(r, inst);
        break;
    case SpvOpFunctionCall:
        coerce_call(r, inst);
        break;
    case SpvOpReturnValue:
        (map_get(&r->generic_results, ir_function_of(inst)->def->id) ? coerce_to : coerce_declared)(
            r, inst, 0, ir_function_of(inst)->def->type);
        break;
    case SpvOpCompositeConstruct:
    case SpvOpCompositeInsert:
        coerce_members(r, inst);
        break;
    case SpvOpPtrEqual:
    case SpvOpPtrNotEqual:
    case SpvOpPtrDiff:
        coerce_comparison(r, inst);
        break;
    case SpvOpGenericCastToPtr:
        coerce_cast_back(r, inst);
        break;
    case SpvOpGenericCastToPtrExplicit:
    case SpvOpGenericPtrMemSemantics:
        if (r->keeps_generic && generic_classes(r, ir_source(inst)) & IN_UNKNOWN)
            coerce_as_they_were(r, inst, false);
        else
            generic_lower_query(r, inst);
        break;
    default:
        if (!generic_takes_any_class(m, inst)) {
            coerce_as_they_were(r, inst, inst->op == SpvOpConvertPtrToU || inst->op == SpvOpBitcast);
            break;
        }
        IR_EACH_ID_OPERAND(i, inst)
            coerce_accessed(r, inst, i);
    }
}

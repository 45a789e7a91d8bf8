/* Checks each type, and sums it up so that later checks take constant time. */
#include "ir/verifier.h"

#include "ir/ir.h"

static uint32_t mix(uint32_t hash, uint32_t word)
{
    return (uint32_t)(map_pair(hash, word) * 0x9E3779B97F4A7C15 >> 32) + hash;
}

static bool verify_number(verifier *v, const ir_inst *inst, type_facts *t)
{
    uint32_t width = ir_bit_width(inst);
    bool is_int = inst->op == SpvOpTypeInt;
    bool is_usual = width == 16 || width == 32 || width == 64 || (is_int && width == 8);
    bool may_be_odd =
        is_int ? ir_has_capability(v->m, CAPABILITY_INT4) || ir_has_capability(v->m, CAPABILITY_ANY_INTEGER)
               : inst->count > 1 && width < 16;
    if (!is_usual && !(may_be_odd && width > 0 && width <= UINT16_MAX))
        return MALFORMED(v, inst, "no such number is %u bits wide", width);
    if (is_int && ir_signedness(inst) > 1)
        return MALFORMED(v, inst, "the signedness is neither 0 nor 1");
    *t = (type_facts){.op = inst->op, .scalar = inst->op, .lanes = 1, .width = width};
    t->hash = mix(inst->op, width);
    return true;
}

/* Gives LANES_UNKNOWN where it is specialized, or past 32 bits. */
static bool verify_length(verifier *v, const ir_inst *inst, ir_id id, uint32_t *length)
{
    uint64_t bits = LANES_UNKNOWN;
    if (!ir_is_constant(ir_def(v->m, id)) || facts_of_value(v, id)->op != SpvOpTypeInt)
        return MALFORMED(v, inst, "the length %s is not an integer constant", ir_id_text(v->m, id));
    if (ir_const_value(v->m, id, &bits) && bits == 0)
        return MALFORMED(v, inst, "the length is 0");
    *length = bits <= UINT32_MAX ? (uint32_t)bits : LANES_UNKNOWN;
    return true;
}

static bool verify_lanes(verifier *v, const ir_inst *inst, uint32_t *lanes)
{
    if (inst->op == SpvOpTypeCooperativeVectorNV)
        return verify_length(v, inst, ir_length_id(inst), lanes);
    if (inst->op != SpvOpTypeVector)
        return true;
    uint32_t count = *lanes = ir_literal_length(inst);
    bool is_usual = (count >= 2 && count <= 4) || count == 8 || count == 16;
    bool may_be_odd = ir_has_capability(v->m, CAPABILITY_LONG_VECTOR) ||
                      ir_has_capability(v->m, SpvCapabilityVectorAnyINTEL);
    return is_usual || (may_be_odd && count > 0) ||
           MALFORMED(v, inst, "a vector cannot have %u components", count);
}

/* Cooperative matrices too, which take the same element-wise instructions. */
static bool verify_vector(verifier *v, const ir_inst *inst, type_facts *t)
{
    const type_facts *component = facts_of(v, ir_element_type(inst));
    bool is_of_pointers =
        v->is_kernel && inst->op == SpvOpTypeVector && ir_is_pointer(v->m, ir_element_type(inst));
    if (!is_scalar(component) && !is_of_pointers)
        return MALFORMED(v, inst, "the component type is not a number or Boolean");
    if (!verify_lanes(v, inst, &t->lanes))
        return false;
    t->scalar = component->scalar;
    t->width = component->width;
    t->hash = mix(mix(SpvOpTypeVector, component->hash), t->lanes);
    return true;
}

static bool verify_matrix(verifier *v, const ir_inst *inst, type_facts *t)
{
    const type_facts *column = facts_of(v, ir_element_type(inst));
    if (column->op != SpvOpTypeVector || column->scalar != SpvOpTypeFloat || ir_literal_length(inst) < 2 ||
        ir_literal_length(inst) > 4)
        return MALFORMED(v, inst, "a matrix has 2, 3 or 4 columns, each a vector of floats");
    t->hash = mix(mix(inst->op, column->hash), ir_literal_length(inst));
    return true;
}

/* The members of a struct, the parameters of a function or the element of an array. */
static bool verify_parts(verifier *v, const ir_inst *inst, uint32_t first, uint32_t end, type_facts *t)
{
    for (uint32_t i = first; i < end; i++) {
        ir_id part = inst->ops[i];
        bool is_announced = bitset_has(v->announced, part);
        if (!is_data(facts_of(v, part)) && !is_announced)
            return MALFORMED(v, inst, "%s is not a type that a value can have", ir_id_text(v->m, part));
        t->hash = mix(t->hash, is_announced ? SpvOpTypePointer : facts_of(v, part)->hash);
    }
    return true;
}

static bool verify_array(verifier *v, const ir_inst *inst, type_facts *t)
{
    uint32_t length = 0;
    if (inst->op == SpvOpTypeArray && !verify_length(v, inst, ir_length_id(inst), &length))
        return false;
    t->hash = mix(t->hash, length);
    return verify_parts(v, inst, 0, 1, t);
}

static bool verify_image(verifier *v, const ir_inst *inst)
{
    const type_facts *texel = facts_of(v, ir_image_sampled_type(inst));
    if (texel->op != SpvOpTypeVoid && texel->op != SpvOpTypeInt && texel->op != SpvOpTypeFloat)
        return MALFORMED(v, inst, "the sampled type is neither a number nor void");
    return (ir_image_depth(inst) <= 2 && ir_image_arrayed(inst) <= 1 && ir_image_multisampled(inst) <= 1 &&
            ir_image_sampled(inst) <= 2) ||
           MALFORMED(v, inst, "one of Depth, Arrayed, MS and Sampled is out of range");
}

/* Only a struct closes a cycle of types, and only through a pointer that is a plain address. */
static bool verify_forward_pointer(verifier *v, const ir_inst *inst)
{
    const ir_inst *pointer = ir_def(v->m, ir_forward_pointer(inst));
    bool is_typed = pointer->op == SpvOpTypePointer;
    if (!ir_is_pointer(v->m, pointer->id) || ir_storage_class(pointer) != ir_forward_class(inst) ||
        (is_typed && ir_op_of(v->m, ir_pointee_type(pointer)) != SpvOpTypeStruct))
        return MALFORMED(v, inst, "%s is not a pointer of this storage class to a struct",
                         ir_id_text(v->m, pointer->id));
    if (!ir_is_physical(v->m) && ir_forward_class(inst) != SpvStorageClassPhysicalStorageBuffer)
        return MALFORMED(v, inst, "a logical pointer cannot be declared forward");
    bitset_add(v->announced, pointer->id);
    return true;
}

static bool verify_named_type(verifier *v, const ir_inst *inst, ir_id id)
{
    return facts_of(v, id)->op || bitset_has(v->announced, id) ||
           MALFORMED(v, inst, "%s is not a type", ir_id_text(v->m, id));
}

static bool verify_form(verifier *v, const ir_inst *inst, type_facts *t)
{
    switch (inst->op) {
    case SpvOpTypeBool: /* In a buffer DXC stores it as an integer. */
        *t = (type_facts){.op = inst->op, .scalar = inst->op, .lanes = 1, .hash = mix(SpvOpTypeInt, 32)};
        return true;
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        return verify_number(v, inst, t);
    case SpvOpTypeVector:
    case SpvOpTypeCooperativeVectorNV:
    case SpvOpTypeCooperativeMatrixKHR:
    case SpvOpTypeCooperativeMatrixNV:
        return verify_vector(v, inst, t);
    case SpvOpTypeMatrix:
        return verify_matrix(v, inst, t);
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeNodePayloadArrayAMDX:
        return verify_array(v, inst, t);
    case SpvOpTypeStruct:
        return verify_parts(v, inst, 0, inst->count, t);
    case SpvOpTypeFunction:
        if (facts_of(v, ir_return_type(inst))->op == SpvOpTypeFunction)
            return MALFORMED(v, inst, "a function cannot return a function");
        return verify_named_type(v, inst, ir_return_type(inst)) && verify_parts(v, inst, 1, inst->count, t);
    case SpvOpTypeImage:
        return verify_image(v, inst);
    case SpvOpTypeSampledImage:
        return facts_of(v, ir_element_type(inst))->op == SpvOpTypeImage ||
               MALFORMED(v, inst, "%s is not an image type", ir_id_text(v->m, ir_element_type(inst)));
    case SpvOpTypePointer:
        return verify_named_type(v, inst, ir_pointee_type(inst));
    case SpvOpTypeUntypedPointerKHR:
        t->hash = SpvOpTypePointer;
        return true;
    default:
        return true;
    }
}

static uint16_t deeper(uint16_t depth, uint16_t part_depth)
{
    return part_depth >= depth ? (uint16_t)(part_depth + 1) : depth;
}

static bool verify_size(verifier *v, const ir_inst *inst, type_facts *t)
{
    bool is_pointer = inst->op == SpvOpTypePointer, is_function = inst->op == SpvOpTypeFunction;
    uint64_t parts = 1;
    IR_EACH_ID_OPERAND(i, inst) {
        const type_facts *part = facts_of(v, inst->ops[i]);
        if (!part->op || bitset_has(v->announced, inst->ops[i]))
            continue;
        t->pointer_depth = deeper(t->pointer_depth, part->pointer_depth);
        if (!is_pointer && !is_function)
            t->depth = deeper(t->depth, part->depth);
        if (!is_function && !(is_pointer && v->is_kernel)) /* The types of a C program point all over. */
            parts += part->parts;
    }
    if (t->depth > IR_MAX_TYPE_DEPTH || t->pointer_depth > IR_MAX_POINTER_DEPTH)
        return ir_error(v->m, DIAG_LIMIT, inst, "types nest deeper than the nesting limit of %d",
                        t->depth > IR_MAX_TYPE_DEPTH ? IR_MAX_TYPE_DEPTH : IR_MAX_POINTER_DEPTH);
    if (parts > IR_MAX_TYPE_PARTS)
        return ir_error(v->m, DIAG_LIMIT, inst, "the type has more nested members than the limit of %d",
                        IR_MAX_TYPE_PARTS);
    t->parts = (uint32_t)parts;
    return true;
}

bool verify_type(verifier *v, const ir_inst *inst)
{
    if (inst->op == SpvOpTypeForwardPointer)
        return verify_forward_pointer(v, inst);
    type_facts t = {.op = inst->op, .hash = inst->op};
    if (!verify_form(v, inst, &t) || !verify_size(v, inst, &t))
        return false;
    v->type_numbers[inst->id] = v->types.count;
    VEC_PUSH(&v->arena, &v->types, t);
    return true;
}

static bool verify_interface_length(verifier *v, const ir_inst *variable)
{
    ir_module *m = v->m;
    for (ir_id type = ir_pointee(m, variable->type); ir_op_of(m, type) == SpvOpTypeArray;
         type = ir_member_type(m, type, 0))
        if (ir_member_count(m, type) > IR_MAX_INTERFACE_LENGTH)
            return ir_error(m, DIAG_LIMIT, variable,
                            "an input or output array is longer than the limit of %d",
                            IR_MAX_INTERFACE_LENGTH);
    return true;
}

bool verify_value_size(verifier *v, const ir_inst *inst)
{
    if (inst->op == SpvOpVariable &&
        (ir_storage_class(inst) == SpvStorageClassInput || ir_storage_class(inst) == SpvStorageClassOutput))
        return verify_interface_length(v, inst);
    const type_facts *type = facts_of(v, inst->type);
    if (type->parts <= IR_LARGE_VALUE_PARTS || type->op == SpvOpTypePointer)
        return true;
    v->value_parts += type->parts;
    return v->value_parts <= IR_MAX_VALUE_PARTS ||
           ir_error(v->m, DIAG_LIMIT, inst,
                    "values of large structs have more nested members in all than the limit of %d",
                    IR_MAX_VALUE_PARTS);
}

bool have_same_lanes(const type_facts *a, const type_facts *b)
{
    if (a->lanes == LANES_UNKNOWN || b->lanes == LANES_UNKNOWN)
        return a->op == b->op;
    return a->lanes == b->lanes && is_scalar(a) == is_scalar(b);
}

bool are_alike(const verifier *v, ir_id a, ir_id b)
{
    const type_facts *x = facts_of(v, a), *y = facts_of(v, b);
    if (a == b)
        return true;
    if (x->scalar || y->scalar)
        return x->scalar == y->scalar && x->width == y->width && have_same_lanes(x, y);
    if (x->op == SpvOpTypePointer && y->op == SpvOpTypePointer)
        return facts_of(v, ir_pointee(v->m, a))->hash == facts_of(v, ir_pointee(v->m, b))->hash;
    return x->hash == y->hash;
}

#include "ir/ir.h"

ir_id ir_type_void(ir_module *m)
{
    return ir_intern(m, SpvOpTypeVoid, 0, NULL, 0);
}

ir_id ir_type_bool(ir_module *m)
{
    return ir_intern(m, SpvOpTypeBool, 0, NULL, 0);
}

ir_id ir_type_int(ir_module *m, uint32_t width, bool is_signed)
{
    return ir_intern(m, SpvOpTypeInt, 0, WORDS(width, is_signed));
}

ir_id ir_type_u32(ir_module *m)
{
    return ir_type_int(m, 32, false);
}

ir_id ir_type_float(ir_module *m, uint32_t width)
{
    return ir_intern(m, SpvOpTypeFloat, 0, WORDS(width));
}

ir_id ir_type_vector(ir_module *m, ir_id component, uint32_t count)
{
    return count == 1 ? component : ir_intern(m, SpvOpTypeVector, 0, WORDS(component, count));
}

ir_id ir_type_array(ir_module *m, ir_id element, ir_id length)
{
    return ir_intern(m, SpvOpTypeArray, 0, WORDS(element, length));
}

ir_id ir_type_pointer(ir_module *m, SpvStorageClass storage, ir_id pointee)
{
    return ir_intern(m, SpvOpTypePointer, 0, WORDS(storage, pointee));
}

ir_id ir_const_bool(ir_module *m, bool value)
{
    return ir_intern(m, value ? SpvOpConstantTrue : SpvOpConstantFalse, ir_type_bool(m), NULL, 0);
}

static bool is_plain_u32_constant(const ir_module *m, ir_id id, uint32_t value)
{
    const ir_inst *constant = ir_def(m, id), *type = ir_def(m, constant->type);
    return constant->op == SpvOpConstant && constant->ops[0] == value && type->op == SpvOpTypeInt &&
           ir_width(m, type->id) == 32 && !ir_signedness(type) && !ir_first_annotation(m, id);
}

/* A lowering asks for the same few again and again. An edit may have changed the one that is remembered. */
ir_id ir_const_u32(ir_module *m, uint32_t value)
{
    ir_id *recent = &m->recent_u32s[value % COUNT_OF(m->recent_u32s)];
    if (!is_plain_u32_constant(m, *recent, value))
        *recent = ir_intern(m, SpvOpConstant, ir_type_u32(m), &value, 1);
    return *recent;
}

ir_id ir_const_f32(ir_module *m, float value)
{
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return ir_intern(m, SpvOpConstant, ir_type_float(m, 32), &bits, 1);
}

static ir_id scalar_constant(ir_module *m, ir_id type, uint64_t bits)
{
    const ir_inst *def = ir_def(m, type);
    uint32_t width = ir_width(m, type);
    bits &= ir_all_ones(width);
    /* A narrow signed integer fills its word with its sign. */
    if (def->op == SpvOpTypeInt && ir_signedness(def) && width > 0 && width < 32 && bits >> (width - 1))
        bits |= UINT64_MAX << width;
    uint32_t words[] = {(uint32_t)bits, (uint32_t)(bits >> 32)};
    return ir_intern(m, SpvOpConstant, type, words, width > 32 ? 2 : 1);
}

ir_id ir_const_bits(ir_module *m, ir_id type, uint64_t bits)
{
    const ir_inst *def = ir_def(m, type);
    if (def->op != SpvOpTypeVector)
        return scalar_constant(m, type, bits);
    uint32_t count = ir_literal_length(def);
    uint32_t *parts = ARENA_ARRAY(&m->arena, uint32_t, count);
    ir_id part = scalar_constant(m, ir_element_type(def), bits);
    for (uint32_t i = 0; i < count; i++)
        parts[i] = part;
    return ir_intern(m, SpvOpConstantComposite, type, parts, count);
}

ir_id ir_const_null(ir_module *m, ir_id type)
{
    return ir_intern(m, SpvOpConstantNull, type, NULL, 0);
}

ir_id ir_undef(ir_module *m, ir_id type)
{
    return ir_intern(m, SpvOpUndef, type, NULL, 0);
}

bool ir_const_value(const ir_module *m, ir_id id, uint64_t *bits)
{
    const ir_inst *def = ir_def(m, id);
    SpvOp type = ir_op_of(m, def->type);
    if (def->op == SpvOpConstant)
        *bits = map_pair(ir_word(def, 1), def->ops[0]) & ir_all_ones(ir_width(m, def->type));
    else if (def->op == SpvOpConstantTrue)
        *bits = 1;
    else if (def->op == SpvOpConstantFalse ||
             (def->op == SpvOpConstantNull &&
              (type == SpvOpTypeInt || type == SpvOpTypeFloat || type == SpvOpTypeBool)))
        *bits = 0;
    else
        return false;
    return true;
}

bool ir_const_u32_value(const ir_module *m, ir_id id, uint32_t *value)
{
    uint64_t bits;
    if (!ir_const_value(m, id, &bits) || bits > UINT32_MAX)
        return false;
    *value = (uint32_t)bits;
    return true;
}

bool ir_is_pointer(const ir_module *m, ir_id type)
{
    SpvOp op = ir_op_of(m, type);
    return op == SpvOpTypePointer || op == SpvOpTypeUntypedPointerKHR;
}

SpvStorageClass ir_storage_of(const ir_module *m, ir_id pointer_type)
{
    return ir_is_pointer(m, pointer_type) ? (SpvStorageClass)ir_storage_class(ir_def(m, pointer_type))
                                          : SpvStorageClassMax;
}

ir_id ir_pointee(const ir_module *m, ir_id pointer_type)
{
    const ir_inst *def = ir_def(m, pointer_type);
    return def->op == SpvOpTypePointer ? ir_pointee_type(def) : 0;
}

ir_id ir_scalar_type(const ir_module *m, ir_id type)
{
    const ir_inst *def = ir_def(m, type);
    return def->op == SpvOpTypeVector || def->op == SpvOpTypeCooperativeVectorNV ? ir_element_type(def)
                                                                                 : type;
}

uint32_t ir_width(const ir_module *m, ir_id type)
{
    const ir_inst *def = ir_def(m, ir_scalar_type(m, type));
    return def->op == SpvOpTypeInt || def->op == SpvOpTypeFloat ? ir_bit_width(def) : 0;
}

ir_id ir_member_type(const ir_module *m, ir_id type, uint32_t index)
{
    const ir_inst *def = ir_def(m, type);
    switch (def->op) {
    case SpvOpTypeStruct:
        return ir_word(def, index);
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
    case SpvOpTypeCooperativeVectorNV:
    case SpvOpTypeCooperativeMatrixKHR:
    case SpvOpTypeCooperativeMatrixNV:
    case SpvOpTypeNodePayloadArrayAMDX:
        return ir_element_type(def);
    default:
        return 0;
    }
}

ir_id ir_indexed_type(const ir_module *m, ir_id type, ir_id index)
{
    uint32_t member = 0;
    if (ir_op_of(m, type) == SpvOpTypeStruct && !ir_const_u32_value(m, index, &member))
        return 0;
    return ir_member_type(m, type, member);
}

uint32_t ir_member_count(const ir_module *m, ir_id type)
{
    const ir_inst *def = ir_def(m, type);
    uint32_t length;
    switch (def->op) {
    case SpvOpTypeStruct:
        return def->count;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        return ir_literal_length(def);
    case SpvOpTypeArray:
    case SpvOpTypeCooperativeVectorNV:
        return ir_const_u32_value(m, ir_length_id(def), &length) ? length : 0;
    default:
        return 0;
    }
}

bool ir_is_handle(const ir_module *m, ir_id type)
{
    SpvOp op = ir_op_of(m, type);
    return op == SpvOpTypeImage || op == SpvOpTypeSampler || op == SpvOpTypeSampledImage ||
           op == SpvOpTypeAccelerationStructureKHR;
}

bool ir_is_array(const ir_module *m, ir_id type)
{
    return ir_op_of(m, type) == SpvOpTypeArray || ir_op_of(m, type) == SpvOpTypeRuntimeArray;
}

ir_id ir_without_arrays(const ir_module *m, ir_id type)
{
    while (ir_is_array(m, type))
        type = ir_member_type(m, type, 0);
    return type;
}

uint32_t ir_component_count(const ir_module *m, ir_id type)
{
    return ir_op_of(m, type) == SpvOpTypeVector ? ir_member_count(m, type) : 1;
}

uint32_t ir_number_bits(const ir_module *m, ir_id type)
{
    return ir_op_of(m, type) == SpvOpTypeCooperativeVectorNV
               ? 0
               : ir_width(m, type) * ir_component_count(m, type);
}

ir_id ir_type_at(const ir_module *m, ir_id type, const uint32_t *path, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++)
        type = ir_member_type(m, type, path[i]);
    return type;
}

ir_id ir_extracted_type(const ir_module *m, const ir_inst *extract)
{
    return ir_type_at(m, ir_type_of(m, ir_composite(extract)), extract->ops + IR_EXTRACT_INDEX,
                      extract->count - IR_EXTRACT_INDEX);
}

ir_id ir_indexed_vector(const ir_module *m, const ir_inst *chain)
{
    uint32_t first = ir_first_index(chain);
    if (first >= chain->count)
        return 0;
    ir_id type = ir_pointee_of(m, ir_base(chain));
    for (uint32_t i = first; i + 1 < chain->count; i++)
        type = ir_indexed_type(m, type, chain->ops[i]);
    return ir_op_of(m, type) == SpvOpTypeVector ? type : 0;
}

bool ir_has_value(const ir_module *m, const ir_inst *inst)
{
    return inst->type && ir_op_of(m, inst->type) != SpvOpTypeVoid;
}

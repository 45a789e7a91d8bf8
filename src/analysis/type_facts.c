#include "analysis/type_facts.h"

#include "analysis/decorations.h"

enum { IS_CACHED = 1 << 30 };

static uint32_t type_facts(ir_module *m, ir_id type);

bool is_layout_decoration(const ir_inst *annotation)
{
    switch (ir_decoration_in(annotation)) {
    case SpvDecorationOffset:
    case SpvDecorationArrayStride:
    case SpvDecorationMatrixStride:
    case SpvDecorationRowMajor:
    case SpvDecorationColMajor:
    case SpvDecorationBlock:
    case SpvDecorationBufferBlock:
        return true;
    default:
        return false;
    }
}

static uint32_t layout_fact(const ir_module *m, const ir_inst *type)
{
    IR_EACH_ANNOTATION(annotation, m, type->id)
        if (is_layout_decoration(annotation->user))
            return TYPE_HAS_LAYOUT;
    return 0;
}

static uint32_t struct_facts(ir_module *m, const ir_inst *type)
{
    uint32_t facts = layout_fact(m, type);
    for (uint32_t i = 0; i < type->count; i++)
        facts |= type_facts(m, type->ops[i]);
    if (decorations_of(m, type->id) & DECOR_COHERENT)
        facts |= TYPE_IS_COHERENT;
    if (decorations_of(m, type->id) & DECOR_VOLATILE)
        facts |= TYPE_IS_VOLATILE;
    if (ir_find_decoration(m, type->id, SpvDecorationBufferBlock))
        facts |= TYPE_IS_BUFFER;
    if (ir_find_decoration(m, type->id, SpvDecorationCPacked))
        facts |= TYPE_IS_PACKED;
    return facts;
}

static uint32_t find_type_facts(ir_module *m, const ir_inst *type)
{
    uint32_t width = ir_word(type, IR_BIT_WIDTH);
    switch (type->op) {
    case SpvOpTypeBool:
        return 0;
    case SpvOpTypeInt:
        if (width >= 32)
            return 0;
        return ir_has_capability(m, width == 8 ? SpvCapabilityInt8 : SpvCapabilityInt16) ? 0
                                                                                         : TYPE_IS_STORAGE;
    case SpvOpTypeFloat:
        if (type->count > 1) /* bfloat16 and FP8, which few instructions take. */
            return TYPE_IS_STORAGE;
        return width >= 32 || ir_has_capability(m, SpvCapabilityFloat16) ? 0 : TYPE_IS_STORAGE;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
    case SpvOpTypeCooperativeMatrixKHR:
        return type_facts(m, ir_element_type(type));
    case SpvOpTypeArray:
        return type_facts(m, ir_element_type(type)) | TYPE_IS_ARRAY | layout_fact(m, type);
    case SpvOpTypeRuntimeArray:
        return type_facts(m, ir_element_type(type)) | TYPE_IS_OPAQUE | TYPE_IS_ARRAY | layout_fact(m, type);
    case SpvOpTypeStruct:
        return struct_facts(m, type);
    case SpvOpTypePointer:
        return ir_is_physical(m) || ir_storage_class(type) == SpvStorageClassPhysicalStorageBuffer
                   ? 0
                   : TYPE_IS_OPAQUE;
    default:
        return TYPE_IS_OPAQUE;
    }
}

static uint32_t type_facts(ir_module *m, ir_id type)
{
    uint32_t facts = id_table_get(&m->type_facts, type);
    if (!(facts & IS_CACHED)) {
        facts = find_type_facts(m, ir_def(m, type)) | IS_CACHED;
        id_table_put(m->pool, &m->type_facts, type, facts);
    }
    return facts;
}

bool type_has(ir_module *m, ir_id type, unsigned facts)
{
    return type_facts(m, type) & facts;
}

uint32_t count_scalars(ir_module *m, ir_id type)
{
    uint64_t sum = id_table_get(&m->scalar_counts, type), count = ir_member_count(m, type);
    if (sum)
        return (uint32_t)sum;
    if (ir_op_of(m, type) == SpvOpTypeStruct) {
        for (uint32_t i = 0; i < count; i++)
            sum += count_scalars(m, ir_member_type(m, type, i));
    } else if (ir_member_type(m, type, 0)) {
        sum = count ? count * count_scalars(m, ir_member_type(m, type, 0)) : UINT32_MAX;
    }
    sum = !sum ? 1 : sum < UINT32_MAX ? sum : UINT32_MAX;
    id_table_put(m->pool, &m->scalar_counts, type, (uint32_t)sum);
    return (uint32_t)sum;
}

#include "analysis/type_facts.h"

#include "analysis/decorations.h"

enum { IS_CACHED = 1 << 30 };

static uint32_t type_facts(ir_module *m, ir_id type);

static uint32_t struct_facts(ir_module *m, const ir_inst *type)
{
    uint32_t facts = 0;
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
    case SpvOpTypeArray:
        return type_facts(m, ir_element_type(type));
    case SpvOpTypeRuntimeArray:
        return type_facts(m, ir_element_type(type)) | TYPE_IS_OPAQUE;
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

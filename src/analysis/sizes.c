#include "analysis/sizes.h"

#include "support/bits.h"

typedef struct {
    uint64_t size;
    uint32_t alignment;
} extent;

static extent extent_of(type_sizes *sizes, ir_id type);

static extent measure_struct(type_sizes *sizes, const ir_inst *type)
{
    bool packed = ir_find_decoration(sizes->m, type->id, SpvDecorationCPacked);
    extent whole = {0, 1};
    for (uint32_t i = 0; i < type->count; i++) {
        extent member = extent_of(sizes, type->ops[i]);
        if (!member.size)
            return member;
        uint32_t alignment = packed ? 1 : member.alignment;
        whole.size = round_up(whole.size, alignment);
        map_put(sizes->arena, &sizes->offsets, map_pair(type->id, i), (uint32_t)whole.size);
        whole.size += member.size;
        if (alignment > whole.alignment)
            whole.alignment = alignment;
    }
    whole.size = round_up(whole.size, whole.alignment);
    return whole;
}

static extent measure(type_sizes *sizes, const ir_inst *type)
{
    const ir_module *m = sizes->m;
    uint32_t count = ir_member_count(m, type->id);
    uint64_t size = 0;
    switch (type->op) {
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        size = ir_bit_width(type) / 8;
        break;
    case SpvOpTypePointer:
    case SpvOpTypeUntypedPointerKHR:
        size = ir_addressing_model(m) == SpvAddressingModelPhysical32 ? 4 : 8;
        break;
    case SpvOpTypeVector:
        size = extent_of(sizes, ir_element_type(type)).size * (count == 3 && ir_is_kernel(m) ? 4 : count);
        break;
    case SpvOpTypeArray:
    case SpvOpTypeMatrix: {
        extent element = extent_of(sizes, ir_element_type(type));
        return (extent){element.size * count, element.alignment};
    }
    case SpvOpTypeStruct:
        return measure_struct(sizes, type);
    default:
        break;
    }
    return (extent){size, ir_is_kernel(m) ? (uint32_t)size : 1};
}

static extent extent_of(type_sizes *sizes, ir_id type)
{
    if (!map_get(&sizes->alignments, type)) {
        extent found = measure(sizes, ir_def(sizes->m, type));
        map_put(sizes->arena, &sizes->sizes, type, found.size > UINT32_MAX ? 0 : (uint32_t)found.size);
        map_put(sizes->arena, &sizes->alignments, type, found.alignment ? found.alignment : 1);
    }
    return (extent){map_get(&sizes->sizes, type), map_get(&sizes->alignments, type)};
}

uint32_t size_of_type(type_sizes *sizes, ir_id type)
{
    return (uint32_t)extent_of(sizes, type).size;
}

uint32_t offset_of_member(type_sizes *sizes, ir_id type, uint32_t member)
{
    extent_of(sizes, type);
    return map_get(&sizes->offsets, map_pair(type, member));
}

#include "lower/image/steps.h"

bool texel_is_narrow(const ir_module *m, ir_id type)
{
    return ir_width(m, type) && ir_component_count(m, type) < 4;
}

ir_id texel_type_for(ir_module *m, ir_id type)
{
    return ir_type_vector(m, ir_scalar_type(m, type), 4);
}

ir_id texel_pad(ir_builder *b, ir_id value)
{
    ir_id type = ir_type_of(b->m, value);
    if (!texel_is_narrow(b->m, type))
        return value;
    ir_id zero = ir_const_bits(b->m, ir_scalar_type(b->m, type), 0);
    uint32_t parts[] = {value, zero, zero, zero};
    return ir_emit(b, SpvOpCompositeConstruct, texel_type_for(b->m, type), parts,
                   5 - ir_component_count(b->m, type));
}

ir_id texel_first_channels(ir_builder *b, ir_id texel, ir_id type)
{
    uint32_t count = ir_component_count(b->m, type);
    if (count == 1)
        return IR_EMIT(b, SpvOpCompositeExtract, type, texel, 0);
    if (count == 4)
        return texel;
    return ir_emit(b, SpvOpVectorShuffle, type, (const uint32_t[]){texel, texel, 0, 1, 2}, 2 + count);
}

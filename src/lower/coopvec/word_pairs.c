#include "lower/coopvec/word_pairs.h"

uint32_t cv_words_at_once(lowering *c, uint32_t count)
{
    return count > 1 && target_may_use(c->m, c->settings, SpvCapabilityInt64) ? 2 : 1;
}

ir_id cv_join_words(lowering *c, const ir_id *words, uint32_t count)
{
    if (count == 2)
        ir_add_capability(c->m, SpvCapabilityInt64);
    ir_id joined = 0;
    lv_unpack(c, ir_type_int(c->m, 32 * count, false), words, 1, &joined);
    return joined;
}

ir_id cv_shifted(lowering *c, SpvOp op, ir_id x, uint32_t bits)
{
    return lv_binary(c, op, ir_type_of(c->m, x), x, ir_const_u32(c->m, bits));
}

ir_id cv_in_each_word(lowering *c, SpvOp op, ir_id x, uint32_t word)
{
    ir_id type = ir_type_of(c->m, x);
    uint64_t all = word * UINT64_C(0x100000001) & ir_all_ones(ir_width(c->m, type));
    return lv_binary(c, op, type, x, ir_const_bits(c->m, type, all));
}
